# Tests every push. A tag becomes a release, and main is published with every release under its own path.
# In the repository's settings, set Pages → Source to "GitHub Actions".
name: Pages

on:
  push:
    branches: [main]
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages-${{ github.ref }}
  cancel-in-progress: false

jobs:
  test:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pages: read
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Check that the tag is the package's version
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - uses: actions/cache@v6
        with:
          path: |
            ~/.cache/keyspace-lab
            ~/.cargo/registry
            target
          key: test-${{ runner.os }}-${{ hashFiles('Cargo.lock', '**/*environment.yml') }}
      # With it, scripts/test installs its tools from conda-forge. The runner has Chromium already.
      - uses: mamba-org/setup-micromamba@v3
      - run: sudo apt-get update && sudo apt-get install -y --no-install-recommends webkit2gtk-driver xvfb
      - id: pages
        uses: actions/configure-pages@v6
      - run: scripts/test
        env:
          CHROMIUM: google-chrome
          SITE_URL: ${{ steps.pages.outputs.base_url }}/
      - run: npm pack --ignore-scripts
      - uses: actions/upload-artifact@v7
        with:
          name: package
          path: keyspace-lab-*.tgz

  release:
    if: github.ref_type == 'tag'
    needs: test
    runs-on: ubuntu-latest
    permissions:
      actions: write
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: package
      # This fails if the release exists, so a version's files are never replaced.
      - run: gh release create "$GITHUB_REF_NAME" keyspace-lab-*.tgz --verify-tag --notes "See CHANGELOG.md."
      # Pages takes deployments only from main.
      - run: gh workflow run pages.yml --ref main

  deploy:
    if: github.ref == 'refs/heads/main'
    needs: test
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          name: package
      # A deployment replaces the whole site, so each one fetches every release again.
      - name: Put the releases beside the latest
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          shopt -s nullglob
          tar -xzf keyspace-lab-*.tgz
          tags=$(gh api --paginate "repos/$GITHUB_REPOSITORY/releases" --jq '.[] | select(.draft | not) | select(any(.assets[]; .name | test("^keyspace-lab-.*tgz$"))) | .tag_name')
          for tag in $tags; do gh release download "$tag" --pattern 'keyspace-lab-*.tgz' --dir releases; done
          scripts/add-releases package/dist releases/*.tgz
      - uses: actions/upload-pages-artifact@v5
        with:
          path: package/dist
      - id: deployment
        uses: actions/deploy-pages@v5
