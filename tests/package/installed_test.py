"""The .deb and the tarball, unpacked in a scratch folder."""

import re
import shutil
import tempfile
import unittest
from pathlib import Path

from karst_user import (
    BUILD,
    ROOT,
    VERSION,
    UserTest,
    attempt,
    build_targets,
    hiding_all_but,
    manual_block,
    run,
)

COMPONENTS = ["core", "world", "logic", "net", "udp", "render", "audio"]
FIND = manual_block("install.md", "find_package(karst")
STATIC = "-DKARST_USE_STATIC_LIBS=ON"


def exports(library):
    """Each symbol that it defines, with its version."""
    lines = run("nm", "--dynamic", "--defined-only", library).splitlines()
    return dict(line.split()[-1].partition("@@")[::2] for line in lines if " A " not in line)


def needs(program):
    return re.findall(r"NEEDED +(\S+)", run("objdump", "-p", program))


def setUpModule():
    global DEB, PREFIX, TARBALL_PREFIX
    folder = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory())).resolve()
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder, "-G", "DEB;TGZ")
    (DEB,) = folder.glob("*.deb")
    run("dpkg-deb", "--extract", DEB, folder / "root")
    PREFIX = folder / "root/usr"
    TARBALL_PREFIX = folder / "moved"
    TARBALL_PREFIX.mkdir()
    run("tar", "xf", *folder.glob("*.tar.gz"), "--strip-components=1", "-C", TARBALL_PREFIX)


def library(name):
    (path,) = PREFIX.glob(f"lib*/**/{name}")
    return path


class Packages(UserTest):
    def test_the_deb_depends_on_what_is_linked_and_on_what_is_loaded(self):
        depends = run("dpkg-deb", "--field", DEB, "Depends")
        for package in ["libvulkan1", "vulkan-icd", "libmysofa1", "libsdl2", "libsodium", "libode"]:
            self.assertIn(package, depends)
        self.assertNotRegex(depends, "-dev|karst")

    def test_no_file_names_the_checkout(self):
        for prefix in (PREFIX, TARBALL_PREFIX):
            for file in filter(Path.is_file, prefix.rglob("*")):
                for place in (ROOT / "src", ROOT / "include", ROOT / "examples", BUILD):
                    named = re.search(rb"(?<![\w.}])" + re.escape(bytes(place)), file.read_bytes())
                    self.assertIsNone(named, file)

    def test_each_zsh_completion_is_where_zsh_looks(self):
        self.assertTrue((PREFIX / "share/zsh/vendor-completions/_karst").is_file())
        self.assertTrue((TARBALL_PREFIX / "share/zsh/site-functions/_karst").is_file())

    def test_the_godot_addon_has_the_same_version(self):
        self.assertIn(f'version="{VERSION}"', (ROOT / "godot/addon/karst/plugin.cfg").read_text())


class Programs(UserTest):
    def test_karst_renders_the_level(self):
        self.assert_renders_the_level(PREFIX / "bin/karst")

    def test_karst_finds_the_default_head(self):
        cave = self.folder / "cave.txt"
        cave.write_text("carve sphere 0 0 0 20")
        places = ["--at", "0,0,0", "--from", "5,0,0", "--edits", cave]
        run(PREFIX / "bin/karst", "listen", "solid", *places, "-o", "out.wav", cwd=self.folder)
        self.assertEqual((self.folder / "out.wav").read_bytes()[:4], b"RIFF")


class CMake(UserTest):
    def test_programs_dig_with_the_shared_libraries_and_no_other_package(self):
        self.configures(FIND, f"-DCMAKE_PREFIX_PATH={PREFIX}", *hiding_all_but(PREFIX))
        self.assert_programs_work()
        self.assertIn("libkarst_world.so.1", needs(self.build / "dig"))

    def test_programs_dig_with_the_tarballs_static_libraries(self):
        self.configures(FIND, f"-DCMAKE_PREFIX_PATH={TARBALL_PREFIX}", STATIC)
        self.assert_programs_work()
        self.assertNotIn("libkarst_world.so.1", needs(self.build / "dig"))

    def test_the_example_game_builds_and_plays_with_either_kind(self):
        source = PREFIX / "share/doc/karst/examples/game"
        for static in ["OFF", "ON"]:
            options = [f"-DCMAKE_PREFIX_PATH={PREFIX}", f"-DKARST_USE_STATIC_LIBS={static}"]
            run("cmake", "-S", source, "-B", self.build, *options)
            build_targets(self.build, "prospector")
            game = self.build / "prospector"
            self.assertEqual("libkarst_audio.so.1" in needs(game), static == "OFF")
            moves = "walk 0.5\nmine\nwait 2\n"
            said = run(game, "play", f"{static}.karst", input=moves, cwd=self.folder)
            self.assertIn("crash down", said)

    def test_an_example_that_uses_maths_links_the_shared_core_alone(self):
        find = "find_package(karst REQUIRED COMPONENTS core)\n"
        find += f"add_executable(mesher {PREFIX}/share/doc/karst/examples/mesh_array.c)\n"
        find += "target_link_libraries(mesher karst::core)"
        self.configures(find, f"-DCMAKE_PREFIX_PATH={PREFIX}")
        build_targets(self.build, "mesher")
        self.assertGreater(run(self.build / "mesher").count("\nf "), 100)

    def test_the_static_core_looks_for_no_dependency(self):
        find = "find_package(karst REQUIRED COMPONENTS core)"
        self.configures(find, f"-DCMAKE_PREFIX_PATH={PREFIX}", STATIC)
        cache = (self.build / "CMakeCache.txt").read_text()
        self.assertNotRegex(cache, "PNG_|SQLite|CJSON|MESHOPT|PKG_CONFIG")
        build_targets(self.build, "all")
        self.assertEqual(run(self.build / "core_user"), "the radius is negative\n")

    def test_a_component_that_cannot_be_had_says_why(self):
        options = [f"-DCMAKE_PREFIX_PATH={PREFIX}", STATIC, "-DCMAKE_DISABLE_FIND_PACKAGE_PNG=ON"]
        for asked, words in [
            ("COMPONENTS wrold", "There is no component `wrold`"),
            ("COMPONENTS net", "The static karst::world needs PNG."),
            ("99.0", 'requested version "99.0"'),
        ]:
            refusal = self.configure(f"find_package(karst {asked} REQUIRED)", *options)
            self.assertNotEqual(refusal.returncode, 0)
            self.assertIn(words, " ".join(refusal.stderr.split()))

    @unittest.skipUnless(shutil.which("wasm-ld"), "modules need lld")
    def test_a_module_of_game_logic_builds(self):
        source = PREFIX / "share/doc/karst/examples/mine/mine.c"
        find = "find_package(karst REQUIRED COMPONENTS logic)\n"
        find += f"karst_add_guest(module mine.wasm {source})"
        self.configures(find, f"-DCMAKE_PREFIX_PATH={PREFIX}")
        build_targets(self.build, "module")
        self.assertEqual((self.build / "mine.wasm").read_bytes()[:4], b"\0asm")


class PkgConfig(UserTest):
    def shell(self, script):
        folder = library("karst-core.pc").parent
        run("sh", "-ec", script, cwd=self.folder, env={"PKG_CONFIG_PATH": folder})

    def test_the_manuals_commands_make_programs_that_dig(self):
        self.shell(manual_block("install.md", "pkg-config --cflags"))
        folder = library("libkarst_core.so").parent
        self.assert_digs(self.folder / "dig", env={"LD_LIBRARY_PATH": folder})
        self.assert_digs(self.folder / "dig-static")

    def test_the_core_links_into_a_wholly_static_program(self):
        self.shell("c++ -static core_user.cpp $(pkg-config --static --cflags --libs karst-core)")
        self.assertEqual(needs(self.folder / "a.out"), [])
        self.assertEqual(run(self.folder / "a.out"), "the radius is negative\n")

    def test_a_games_shared_library_links_any_archive_and_exports_nothing_private(self):
        public = {
            symbol
            for name in COMPONENTS
            for symbol, version in exports(library(f"libkarst_{name}.so")).items()
            if "PRIVATE" not in version
        }
        for name in COMPONENTS:
            whole = f"-Wl,--whole-archive {library(f'libkarst_{name}.a')} -Wl,--no-whole-archive"
            self.shell(f"cc -shared -Wl,-z,defs {whole} $(pkg-config --libs karst-{name}-static)")
            exported = {symbol for symbol in exports(self.folder / "a.out") if symbol[0] != "_"}
            self.assertTrue(exported)
            self.assertEqual(exported - public, set(), name)


class Versions(UserTest):
    def later_core(self):
        """Links the core as release 1.99.0 would, were karst_version() new in that."""
        record = self.folder / "symbols.txt"
        record.write_text("karst_last_error KARST_1.0 libkarst_core.so.1\n")
        values = {"ARCHIVE": library("libkarst_core.a"), "USERS": library("libkarst_world.a")}
        values |= {"OUTPUT": self.folder / "core", "VERSION": "1.99.0", "RECORD": record}
        values |= {"LINKER": "ld", "OBJCOPY": "objcopy", "OBJDUMP": "objdump"}
        run("cmake", *(f"-D{k}={v}" for k, v in values.items()), "-P", ROOT / "cmake/Exports.cmake")
        link = "-Wl,--version-script=core.map,-soname=libkarst_core.so.1"
        run("cc", "-shared", "core.o", link, "-lm", "-o", "libkarst_core.so.1", cwd=self.folder)
        return self.folder / "libkarst_core.so.1"

    def test_old_symbols_keep_their_version_and_new_ones_get_the_releases(self):
        versions = exports(self.later_core())
        self.assertEqual(versions["karst_last_error"], "KARST_1.0")
        self.assertEqual(versions["karst_version"], "KARST_1.99")
        self.assertEqual(versions["karst_set_error"], "KARST_PRIVATE_1.99.0")

    def test_the_loader_refuses_any_library_over_the_core_of_another_release(self):
        folder = self.later_core().parent
        for name in COMPONENTS[1:]:
            shared = library(f"libkarst_{name}.so")
            self.assertEqual(attempt("env", "true", env={"LD_PRELOAD": shared}).stderr, "")
            mixed = attempt("env", "true", env={"LD_PRELOAD": shared, "LD_LIBRARY_PATH": folder})
            self.assertNotEqual(mixed.returncode, 0)
            self.assertRegex(mixed.stderr, f"PRIVATE_{VERSION}' not found .*libkarst_{name}.so")


if __name__ == "__main__":
    unittest.main()
