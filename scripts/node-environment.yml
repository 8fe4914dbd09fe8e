# For machines without Node.js. Only the tests need it.
name: keyspace-lab-node
channels:
  - conda-forge
dependencies:
  - nodejs=22
