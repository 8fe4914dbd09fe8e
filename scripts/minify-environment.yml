# What scripts/build-figure minifies with, if it is not on PATH.
name: keyspace-lab-minify
channels:
  - conda-forge
dependencies:
  - esbuild=0.25
