# Ollama from conda-forge, and a model small enough to test the plumbing on one thread.
export BUNDLEGATE_TEST_OLLAMA="$TOOLS/ollama/bin/ollama"
export BUNDLEGATE_TEST_WEIGHTS="$TOOLS/smollm2-135m"

if [ ! -x "$BUNDLEGATE_TEST_OLLAMA" ]; then
  micromamba create --yes --quiet --prefix "$TOOLS/ollama" --channel conda-forge 'ollama=0.24.0=cpu*'
fi
if [ ! -f "$BUNDLEGATE_TEST_WEIGHTS/model.safetensors" ]; then
  uv tool run --quiet --from huggingface_hub hf download HuggingFaceTB/SmolLM2-135M-Instruct \
    --include '*.json' --include '*.txt' --include 'model.safetensors' --local-dir "$BUNDLEGATE_TEST_WEIGHTS"
fi
