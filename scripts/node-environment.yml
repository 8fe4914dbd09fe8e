# For machines without Node.js. The build and the tests need it.
name: keyspace-lab-node
channels:
  - conda-forge
dependencies:
  - nodejs=22
