"""Karst fetched from a git URL into another CMake project, which is built with -ffast-math."""

import json
import shutil
import tempfile
import unittest
from pathlib import Path

from karst_user import ROOT, UserTest, build_targets, hiding_all_but, manual_block, run

FETCH = manual_block("install.md", "FetchContent_Declare")


class Subproject(UserTest):
    @classmethod
    def setUpClass(cls):
        """Commits the working tree, as it is, to a repository of its own."""
        origin = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        for folder in ["abi", "apps", "cmake", "examples", "include", "src"]:
            shutil.copytree(ROOT / folder, origin / folder)
        shutil.copy(ROOT / "CMakeLists.txt", origin)
        git = ["git", "-C", origin, "-c", "user.name=Karst", "-c", "user.email="]
        run(*git, "init")
        run(*git, "add", ".")
        run(*git, "commit", "--no-gpg-sign", "-m", "The working tree")
        commit = run(*git, "rev-parse", "HEAD").strip()
        cls.source = [f"-Durl={origin.as_uri()}", f"-Dcommit={commit}"]

    def test_it_adds_only_libraries_and_leaks_no_flags(self):
        self.configures(FETCH, *self.source)
        karst = self.build / "_deps/karst-src"
        commands = json.loads((self.build / "compile_commands.json").read_text())
        by_file = {Path(entry["file"]).resolve(): entry["command"] for entry in commands}
        self.assertEqual(
            {f.relative_to(karst).parts[0] for f in by_file if karst in f.parents}, {"src"}
        )
        words = by_file[self.folder / "game.cpp"].split()
        self.assertCountEqual(
            [word for word in words if word.startswith("-")],
            [f"-I{karst}/include", "-ffast-math", "-march=native", "-o", "-c"],
        )
        self.assertIn("CMAKE_BUILD_TYPE:STRING=\n", (self.build / "CMakeCache.txt").read_text())

    def test_the_core_and_the_meshers_need_no_library_and_no_option(self):
        mesher = "add_executable(mesher ${karst_SOURCE_DIR}/examples/mesh_array.c)\n"
        mesher += "target_link_libraries(mesher karst::core)\n"
        said = self.configures(FETCH + mesher, *self.source, *hiding_all_but(self.folder))
        self.assertRegex(said, "karst::world is left out, as it needs PNG, cjson, .*libzstd")
        build_targets(self.build, "all")
        self.assertEqual(run(self.build / "core_user"), "the radius is negative\n")
        self.assertGreater(run(self.build / "mesher").count("\nf "), 100)

    def test_a_library_that_is_asked_for_names_what_it_lacks(self):
        options = ["-DKARST_BUILD_WORLD=ON", "-DCMAKE_DISABLE_FIND_PACKAGE_PNG=ON"]
        refusal = self.configure(FETCH, *self.source, *options)
        self.assertNotEqual(refusal.returncode, 0)
        self.assertIn("karst::world needs PNG.", refusal.stderr)

    def test_programs_dig_with_the_usual_hashes_and_karst_renders(self):
        dig = "add_executable(dig dig.c)\ntarget_link_libraries(dig karst::world)\n"
        unwanted = [f"-DKARST_BUILD_{name}=OFF" for name in ["AUDIO", "UDP"]]
        options = ["-DCMAKE_C_FLAGS=-O2", "-DCMAKE_CXX_FLAGS=-O2", "-DKARST_BUILD_APPS=ON"]
        self.configures(FETCH + dig, *self.source, *options, *unwanted)
        self.assert_programs_work()
        build_targets(self.build, "karst")
        self.assert_renders_the_level(self.build / "_deps/karst-build/apps/cli/karst")


if __name__ == "__main__":
    unittest.main()
