# A newer server that the engine is held to. Only the tests need it.
name: keyspace-lab-valkey-9.1
channels:
  - conda-forge
dependencies:
  - valkey-server=9.1.0
