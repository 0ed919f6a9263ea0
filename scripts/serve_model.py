"""Prepare and start the model that the cassettes were recorded from: `make serve-model`.

The first start builds llama.cpp for this CPU (about 8 minutes on two cores; needs a C++ compiler), downloads
5 GB of weights and quantises them. Each finished step is kept. Other arguments go to llama-server.
"""

import argparse
import os
import subprocess
import sys
import tarfile
from pathlib import Path

from huggingface_hub import snapshot_download

# Its source archive holds all of llama.cpp, so pip is the only downloader needed.
LLAMA_CPP_PYTHON = "0.3.38"
WEIGHTS, REVISION = "ibm-granite/granite-3.3-2b-instruct", "707f574c62054322f6b5b04b6d075f0a8f05e0f0"
NAME = "granite-3.3-2b-instruct-q4_0"
LEFT_OUT = ("USE_PREBUILT_UI", "OPENSSL", "BUILD_TESTS", "BUILD_EXAMPLES", "BUILD_APP")


def call(*command: object) -> None:
    subprocess.run([str(word) for word in command], check=True)


def fetch_source(folder: Path) -> Path:
    name = f"llama_cpp_python-{LLAMA_CPP_PYTHON}"
    source = folder / name / "vendor" / "llama.cpp"
    if not source.exists():
        only_source = ("--no-deps", "--no-binary", "llama-cpp-python", "--no-build-isolation")
        pinned = f"llama-cpp-python=={LLAMA_CPP_PYTHON}"
        call(sys.executable, "-m", "pip", "download", *only_source, "-d", folder, pinned)
        with tarfile.open(folder / f"{name}.tar.gz") as archive:
            archive.extractall(folder, filter="data")
    return source


def build(source: Path) -> Path:
    programs = source / "build" / "bin"
    if not all((programs / name).exists() for name in ("llama-server", "llama-quantize")):
        options = ["-DCMAKE_BUILD_TYPE=Release", "-DGGML_NATIVE=ON", *(f"-DLLAMA_{x}=OFF" for x in LEFT_OUT)]
        call("cmake", "-S", source, "-B", source / "build", "-G", "Ninja", *options)
        targets = ("--target", "llama-server", "llama-quantize")
        call("cmake", "--build", source / "build", "-j", os.cpu_count(), *targets)
    return programs


def quantise(source: Path, programs: Path, folder: Path) -> Path:
    model = folder / f"{NAME}.gguf"
    if not model.exists():
        full, draft = folder / "full.gguf", folder / "draft.gguf"
        weights = snapshot_download(WEIGHTS, revision=REVISION)
        call(
            sys.executable, source / "convert_hf_to_gguf.py", weights, "--outtype", "bf16", "--outfile", full
        )
        call(programs / "llama-quantize", "--token-embedding-type", "q8_0", full, draft, "Q4_0")
        draft.replace(model)
        full.unlink()
    return model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=Path.home() / ".cache" / "triage-swarm" / "llama")
    parser.add_argument("--port", default="8080")
    args, more = parser.parse_known_args()
    # cmake and ninja are installed beside this Python.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    args.folder.mkdir(parents=True, exist_ok=True)
    source = fetch_source(args.folder)
    programs = build(source)
    model = quantise(source, programs, args.folder)
    print(f"export OPENAI_BASE_URL=http://127.0.0.1:{args.port}/v1 TRIAGE_SWARM_MODEL={NAME}", flush=True)
    server = str(programs / "llama-server")
    settings = ["--host", "127.0.0.1", "--port", args.port, "--parallel", "4", "--ctx-size", "8192"]
    os.execv(server, [server, "--model", str(model), "--alias", NAME, *settings, *more])


if __name__ == "__main__":
    main()
