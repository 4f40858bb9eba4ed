"""Pulumi's plugin folder, and stand-ins for the peer's plugin."""

PROVIDER = "pulumi-resource-azure-native"
PEER_PROGRAM = '#!/bin/sh\necho "the peer was started" >&2\nexit 1\n'


def version_of(binaries):
    return binaries.aznative("--version").stdout.split()[-1]


def plugin_folder(home, version):
    return home / "plugins" / f"resource-azure-native-v{version}"


def add_peer(home, version):
    program = plugin_folder(home, version) / PROVIDER
    program.parent.mkdir(parents=True)
    program.write_text(PEER_PROGRAM)
    program.chmod(0o755)
    return program
