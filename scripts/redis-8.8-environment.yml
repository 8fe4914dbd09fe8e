# A newer server that the engine is held to. Only the tests need it.
name: keyspace-lab-redis-8.8
channels:
  - conda-forge
dependencies:
  - redis-server=8.8.0
