name: keyspace-lab
channels:
  - conda-forge
dependencies:
  - rust>=1.92
  - rust-std-wasm32-unknown-unknown
  - trunk>=0.21
  # scripts/bootstrap says why this one.
  - binaryen=121
  - esbuild>=0.25
  # The version that the engine is held to.
  - redis-server=7.2
