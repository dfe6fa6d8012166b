#!/bin/sh
# Installs llama.cpp and a tiny chat model under the folder given, unless they are there.
set -eu
hosts=$1

create() {
	command -v micromamba >/dev/null || {
		echo "Install micromamba, or set LLAMA_SERVER and LLAMA_MODEL to a llama-server and a GGUF file of your own." >&2
		exit 1
	}
	prefix=$1
	shift
	micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$@"
}

if [ -z "${LLAMA_SERVER:-}" ] && [ ! -x "$hosts/llama/bin/llama-server" ]; then
	create "$hosts/llama" 'llama.cpp=*=cpu*'
fi
if [ -z "${LLAMA_MODEL:-}" ] && [ ! -f "$hosts/smollm2.gguf" ]; then
	[ -x "$hosts/gguf/bin/python" ] || create "$hosts/gguf" gguf huggingface_hub
	HF_HOME=$hosts/huggingface HF_HUB_DISABLE_TELEMETRY=1 "$hosts/gguf/bin/python" "$(dirname "$0")/to_gguf.py" \
		HuggingFaceTB/SmolLM2-135M-Instruct "$hosts/smollm2.part"
	mv "$hosts/smollm2.part" "$hosts/smollm2.gguf"
fi
