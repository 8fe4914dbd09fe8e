# Only the tests need these: a second browser, and a site generator to embed a figure with.
name: keyspace-lab-browser
channels:
  - conda-forge
dependencies:
  - firefox=157
  - geckodriver=0.37
  - hugo=0.162
