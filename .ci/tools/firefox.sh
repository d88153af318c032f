# The second browser that tests/site drives, and axe, which checks the pages' accessibility.
export BUNDLEGATE_TEST_AXE="$TOOLS/axe/node_modules/axe-core/axe.min.js"
export BUNDLEGATE_TEST_GECKODRIVER="$TOOLS/geckodriver/bin/geckodriver"

if ! command -v firefox-esr >/dev/null || ! command -v npm >/dev/null; then
  as_root=$([ "$(id -u)" = 0 ] || echo sudo)
  $as_root apt-get update -qq
  $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends \
    firefox-esr $(command -v npm >/dev/null || echo npm) >/dev/null
fi
if [ ! -x "$BUNDLEGATE_TEST_GECKODRIVER" ]; then
  micromamba create --yes --quiet --prefix "$TOOLS/geckodriver" --channel conda-forge geckodriver
fi
if [ ! -f "$BUNDLEGATE_TEST_AXE" ]; then
  npm install --silent --prefix "$TOOLS/axe" axe-core@4.14.1
fi
