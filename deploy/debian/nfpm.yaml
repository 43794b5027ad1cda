# The Debian package. deploy/dist sets the variables.

# GNOME has a package named foundry, which apt would take for another version of this one.
name: foundry-agents
arch: ${ARCH}
version: ${VERSION}
version_schema: none
section: devel
priority: optional
maintainer: Foundry maintainers <foundry-agents@users.noreply.github.com>
homepage: https://github.com/foundry-agents/foundry
description: |
  server that hands tasks on GitHub repositories to coding agents
  Foundry runs each task in a sandbox that holds none of your credentials,
  and gives back a pull request. This package has the server with its web app,
  the command line, and a systemd service.

depends: [bubblewrap, ca-certificates, git, init-system-helpers (>= 1.60), passwd, postgresql]
recommends: [git-lfs]
conflicts: [foundry]

contents:
  # The guests lie beside the server, and off the PATH.
  - {src: "${TREE}/foundry*", dst: /usr/libexec/foundry/, expand: true}
  - {src: ../libexec/foundry/foundry, dst: /usr/bin/foundry, type: symlink}
  - {src: "${UNIT}", dst: /usr/lib/systemd/system/foundry.service, expand: true}
  - {src: deploy/debian/environment, dst: /etc/foundry/environment, type: config, file_info: {mode: 0600}}
  - {src: deploy/apparmor/foundry-bwrap, dst: /usr/share/foundry/apparmor/foundry-bwrap, file_info: {mode: 0644}}
  - {src: deploy/debian/copyright, dst: /usr/share/doc/foundry-agents/copyright, file_info: {mode: 0644}}
  - {src: "${TREE}/THIRD-PARTY-LICENSES", dst: /usr/share/doc/foundry-agents/THIRD-PARTY-LICENSES, expand: true}
  - {src: "${TREE}/README.md", dst: /usr/share/doc/foundry-agents/README.md, expand: true}
  - {src: "${TREE}/docs", dst: /usr/share/doc/foundry-agents/docs, type: tree, expand: true}
  - {src: deploy/debian/lintian-overrides, dst: /usr/share/lintian/overrides/foundry-agents, file_info: {mode: 0644}}

scripts:
  postinstall: deploy/debian/postinst
  preremove: deploy/debian/prerm
  postremove: deploy/debian/postrm
