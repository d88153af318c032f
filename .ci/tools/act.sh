# act and actionlint from conda-forge, and GitHub's OpenAPI descriptions from npm.
export BUNDLEGATE_TEST_ACT="$TOOLS/act/bin"
export BUNDLEGATE_TEST_OPENAPI="$TOOLS/openapi"

if [ ! -x "$BUNDLEGATE_TEST_ACT/act" ]; then
  micromamba create --yes --quiet --prefix "$TOOLS/act" --channel conda-forge act=0.2.87 actionlint=1.7.12
fi
if ! command -v ip >/dev/null || ! command -v npm >/dev/null; then
  apt-get update -qq
  command -v ip >/dev/null || apt-get install -qq --yes iproute2
  command -v npm >/dev/null || apt-get install -qq --yes npm
fi

mkdir -p "$BUNDLEGATE_TEST_OPENAPI"
for description in rest:openapi@23.0.2 webhooks:openapi-webhooks@12.1.0; do
  [ -f "$BUNDLEGATE_TEST_OPENAPI/${description%:*}.json" ] || (
    cd "$BUNDLEGATE_TEST_OPENAPI"
    archive=$(npm pack --silent "@octokit/${description#*:}")
    tar -xzOf "$archive" package/generated/api.github.com.json >draft
    mv draft "${description%:*}.json"
    rm "$archive"
  )
done

# act runs with no network, so uv's cache must hold all that the action installs.
uv venv --quiet --clear "$TOOLS/action"
uv pip install --quiet --python "$TOOLS/action" --constraints constraints.txt --reinstall-package bundlegate .
