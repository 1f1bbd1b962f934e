"""`make install`, `make uninstall` and the Debian package, from the programs that are already built."""
import os
import re
import shutil
import subprocess

import pytest
from client_samples import green_model_files, shows_green_model, write_files
from harness import BINARY, ROOT


def make(*arguments):
    """Takes the programs as they are, whatever they were built with."""
    environment = {key: value for key, value in os.environ.items() if key not in ("MAKEFLAGS", "MFLAGS")}
    subprocess.run(["make", "-s", "-C", ROOT, "--old-file=all", f"BUILD={BINARY.parent}", *arguments],
                   env=environment, check=True)


def files_below(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def previews_an_imported_model(program, folder):
    model, *_ = write_files(folder, green_model_files())
    return shows_green_model(subprocess.check_output([program, "render", model, "-o", "-"], cwd="/"))


def test_an_installed_tree_works_and_comes_out_again(tmp_path):
    places = f"DESTDIR={tmp_path}/a root", "PREFIX=/opt/r"
    make("install", *places)
    prefix = tmp_path / "a root/opt/r"
    assert previews_an_imported_model(prefix / "bin/rasterd", tmp_path)
    assert "ExecStart=/opt/r/bin/rasterd serve --config /opt/r/etc/rasterd/rasterd.conf" in (
        prefix / "lib/systemd/system/rasterd.service").read_text()
    make("uninstall", *places)
    assert files_below(prefix) == []


def test_a_changed_config_file_is_kept(tmp_path):
    config, = write_files(tmp_path, {"etc/rasterd/rasterd.conf": b"threads = 3\n"})
    for target in "install", "uninstall":
        make(target, f"DESTDIR={tmp_path}", "PREFIX=/usr")
        assert config.read_text() == "threads = 3\n"


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="needs dpkg-dev")
def test_the_debian_package_names_its_libraries_and_works(tmp_path):
    make("install", f"DESTDIR={tmp_path}/deb/debian/rasterd", "PREFIX=/usr")
    subprocess.run([ROOT / "deploy/deb/pack.sh", tmp_path / "deb", "1.2.3"], check=True)
    package, = tmp_path.glob("rasterd_1.2.3_*.deb")
    depends = subprocess.check_output(["dpkg-deb", "--field", package, "Depends"], text=True)
    assert "libmicrohttpd" in depends and "libtiff" in depends
    subprocess.run(["dpkg-deb", "--extract", package, tmp_path / "root"], check=True)
    assert {"etc/rasterd/rasterd.conf", "usr/lib/systemd/system/rasterd.service",
            "usr/share/man/man1/rasterd.1.gz"} < set(files_below(tmp_path / "root"))
    assert previews_an_imported_model(tmp_path / "root/usr/bin/rasterd", tmp_path)


def test_the_man_page_agrees_with_the_help():
    page = (ROOT / "docs/rasterd.1").read_text().replace("\\-", "-")
    usage = subprocess.check_output([BINARY, "--help"], text=True)
    for pattern in r"--[a-z][a-z-]+", r"rasterd (?:serve|render|explain|health)":
        assert set() < set(re.findall(pattern, page.partition(".SH EXAMPLES")[0])) <= set(re.findall(pattern, usage))
