"""The Python package, as it is installed."""

import os
import signal
import subprocess
import sys
import unittest

import numpy as np

import aiesim

GEMM = aiesim.EXAMPLES / "gemm/design.mlir"
ADD_ONE = aiesim.EXAMPLES / "add-one/design.mlir"


def fill(c, value):
    c[:] = value


def matmul(a, b, c):
    c += a @ b


KERNELS = {"fill": fill, "matmul": matmul}


def matrices():
    numbers = np.random.default_rng(1)
    a, b = (numbers.integers(-9, 9, shape).astype(np.float32) for shape in ((32, 64), (64, 48)))
    return a, b, np.zeros((32, 48), np.float32)


def add_one_with(declaration, work):
    """The example, with `work` in place of its loop over one object."""
    text = ADD_ONE.read_text()
    first, last = text.index("        scf.for %i"), text.index("        aie.objectfifo.release @in")
    return (text[:first] + work + "\n" + text[last:]).replace("    aie.core", declaration + "\n    aie.core")


class Check(unittest.TestCase):
    def test_takes_a_path_text_or_a_function(self):
        reports = [aiesim.check(design) for design in (ADD_ONE, str(ADD_ONE), ADD_ONE.read_text(), ADD_ONE.read_text)]
        self.assertEqual({(r.ok, r.verdict, r.coverage) for r in reports}, {(True, "ok", "proved")})
        self.assertEqual(len({r.cycles for r in reports}), 1)
        self.assertRaises(TypeError, aiesim.check, 5)

    def test_a_program_is_resolved_once(self):
        texts = [(aiesim.EXAMPLES / "add-one/design.mlir").read_text()]
        program = type("Program", (), {"resolve_program": lambda _: texts.pop()})()
        self.assertTrue(aiesim.check(program).ok and aiesim.check(program).ok)

    def test_a_failed_assertion_shows_the_commands_report(self):
        path = aiesim.EXAMPLES / "iron-hang/design.mlir"
        report = aiesim.check(path)
        printed = subprocess.run([os.environ["AIESIM"], path], capture_output=True, text=True).stdout
        with self.assertRaises(AssertionError) as caught:
            assert report, report
        self.assertEqual(str(caught.exception) + "\n", printed)
        self.assertIsInstance(caught.exception.args[0], str)  # or pytest would show 240 characters of it
        self.assertEqual((report.findings[0].kind, report.findings[0].line), ("deadlock", 8))

    def test_a_replay_names_the_text(self):
        report = aiesim.check((aiesim.EXAMPLES / "early-parameter/design.mlir").read_text())
        self.assertIn("replay: aiesim design.mlir --nominal", str(report))

    def test_options_and_settings(self):
        self.assertEqual(aiesim.check(ADD_ONE, nominal=True).coverage, "nominal")
        self.assertGreater(aiesim.check(GEMM, settings={"kernels.matmul": 9000}).cycles, 12 * 9000)
        self.assertTrue(aiesim.check(aiesim.EXAMPLES / "iron-hang/design.mlir", allow=["deadlock", "lost-data"]))
        self.assertIn("'nominal'", str(aiesim.check(ADD_ONE, nominl=True)))
        self.assertEqual(aiesim.check(ADD_ONE, dispatches=[1, 2]).verdict, "rejected")
        self.assertEqual(aiesim.check("missing.mlir").verdict, "rejected")

    def test_a_sweep(self):
        report = aiesim.check(aiesim.EXAMPLES / "iron-hang/design.mlir", sweep="depths.rows=2,4")
        self.assertEqual([row["verdict"] for row in report.json["sweep"]], ["fault", "ok"])
        self.assertEqual((report.ok, len(str(report).splitlines())), (False, 3))
        numbers = np.arange(1024, dtype=np.int32)
        self.assertIn("each would write the arrays", str(aiesim.run(ADD_ONE, numbers, numbers, sweep="depths.in=1,2")))

    def test_needs_neither_numpy_nor_iron(self):
        code = f"import aiesim, sys; assert aiesim.check('{ADD_ONE}'); assert not {{'numpy', 'aie'}} & {{*sys.modules}}"
        subprocess.run([sys.executable, "-c", code], check=True)


class Run(unittest.TestCase):
    def test_gives_the_product_but_not_with_another_stride(self):
        a, b, c = matrices()
        self.assertTrue(aiesim.run(GEMM, a, b, c, kernels=KERNELS))
        np.testing.assert_array_equal(c, a @ b)
        aiesim.run(GEMM.read_text().replace("[16, 768, 48, 1]", "[16, 720, 48, 1]"), a, b, c, kernels=KERNELS)
        self.assertFalse(np.array_equal(c, a @ b))

    def test_one_array_may_be_input_and_output(self):
        numbers = np.arange(1024, dtype=np.int32)
        self.assertTrue(aiesim.run(ADD_ONE, numbers, numbers))
        np.testing.assert_array_equal(numbers, np.arange(1024) + 1)

    def test_a_list_of_dispatches_hands_on_what_arrays_share(self):
        bias, numbers, sums = np.full(16, 5, np.int32), np.arange(160, dtype=np.int32), np.zeros(64, np.int32)
        report = aiesim.run(aiesim.EXAMPLES / "layer/design.mlir", bias, numbers[:64], numbers[64:128],
                            numbers[96:], sums, sequence=["load", "add", "add"])
        self.assertTrue(report, report)
        np.testing.assert_array_equal(numbers, np.r_[0:64, 5:69, 128:160])
        np.testing.assert_array_equal(sums, numbers[96:] + 5)
        self.assertEqual([each["name"] for each in report.json["list"]], ["@load", "@add", "@add"])

    def test_arrays_that_overlap_in_one_dispatch_may_race(self):
        bias, numbers = np.zeros(16, np.int32), np.arange(96, dtype=np.int32)
        report = aiesim.run(aiesim.EXAMPLES / "layer/design.mlir", bias, numbers[:64], numbers[32:],
                            sequence=["load", "add"])
        self.assertEqual((report.verdict, report.findings[0].kind), ("race", "data-race"))
        self.assertIn("nothing orders that", report.findings[0].message)

    def test_a_later_dispatch_may_undo_an_earlier_one(self):
        design = add_one_with("func.func private @negate(memref<128xi32>, memref<128xi32>)",
                              "func.call @negate(%from, %to) : (memref<128xi32>, memref<128xi32>) -> ()")
        numbers = np.arange(1024, dtype=np.int32)
        self.assertTrue(aiesim.run(design, *[numbers] * 4, kernels={"negate": np.negative}, sequence="main,main"))
        np.testing.assert_array_equal(numbers, np.arange(1024))

    def test_a_stand_in_may_not_return_its_result(self):
        with self.assertRaisesRegex(TypeError, "in place"):
            aiesim.run(GEMM, *matrices(), kernels={"fill": fill, "matmul": lambda a, b, c: c + a @ b})

    def test_unknown_output_is_not_ok(self):
        a, b, c = matrices()
        report = aiesim.run(GEMM, a, b, c)
        self.assertEqual((report.verdict, c.any()), ("undecided", False))
        self.assertIn("stand-in", str(report))

    def test_bytes_that_a_stand_in_leaves_alone_stay_unknown(self):
        design = add_one_with("func.func private @half(memref<128xi32>)",
                              "func.call @half(%to) : (memref<128xi32>) -> ()")
        out = np.full(1024, 7, np.int32)
        report = aiesim.run(design, out.copy(), out, kernels={"half": lambda to: to[:64].fill(0)})
        self.assertIn("2048 of the 4096 bytes of array 1 are unknown", str(report))
        np.testing.assert_array_equal(out, np.tile(np.repeat([0, 7], 64), 8))

    def test_a_kernel_in_a_loop_takes_numbers_and_returns_one(self):
        design = add_one_with("func.func private @pick(memref<128xi32>, index, i32) -> i32", """
            scf.for %i = %c0 to %c128 step %c1 {
              %less = arith.constant -3 : i32
              %n = func.call @pick(%from, %i, %less) : (memref<128xi32>, index, i32) -> i32
              memref.store %n, %to[%i] : memref<128xi32>
            }""")
        numbers, out = np.arange(1024, dtype=np.int32), np.zeros(1024, np.int32)
        report = aiesim.run(design, numbers, out, kernels={"pick": lambda x, i, by: x[i] * by})
        self.assertTrue(report, report)
        np.testing.assert_array_equal(out, numbers * -3)

    def test_a_loop_of_calls_alone_writes_strided_views(self):
        view = "memref<64xi32, strided<[2], offset: ?>>"
        design = add_one_with(f"func.func private @mark({view}, index)", f"""
            %c2 = arith.constant 2 : index
            scf.for %i = %c0 to %c2 step %c1 {{
              %part = memref.subview %to[%i] [64] [2] : memref<128xi32> to {view}
              func.call @mark(%part, %i) : ({view}, index) -> ()
            }}""")
        out = np.zeros(1024, np.int32)
        report = aiesim.run(design, out.copy(), out, kernels={"mark": lambda part, i: part.fill(i + 1)})
        self.assertTrue(report, report)
        np.testing.assert_array_equal(out, np.tile([1, 2], 512))

    def test_arrays_must_fit(self):
        a, b, c = matrices()
        self.assertIn("array 0 is float64", str(aiesim.run(GEMM, a.astype(float), b, c, kernels=KERNELS)))
        self.assertIn("array 2 has 3072 bytes", str(aiesim.run(GEMM, a, b, c[:16], kernels=KERNELS)))
        self.assertRaises(ValueError, aiesim.run, GEMM, a, b, c.T, kernels=KERNELS)
        c.flags.writeable = False
        self.assertIn("read-only", str(aiesim.run(GEMM, a, b, c, kernels=KERNELS)))
        self.assertFalse(c.any())

    def test_an_exception_comes_out_and_its_views_stay_valid(self):
        kept = []

        def fail(a, b, c):
            kept.append(a)
            raise ZeroDivisionError

        a, b, c = matrices()
        self.assertRaises(ZeroDivisionError, aiesim.run, GEMM, a, b, c, kernels=KERNELS | {"matmul": fail})
        self.assertEqual((len(kept), c.any()), (1, False))
        self.assertTrue(any(np.array_equal(kept[0], a[row:row + 16, :16]) for row in (0, 16)))

    def test_an_interrupt_comes_out(self):
        sent = []

        def interrupt(a, b, c):
            if not sent:
                sent.append(os.kill(os.getpid(), signal.SIGINT))

        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
        self.assertRaises(KeyboardInterrupt, aiesim.run, GEMM, *matrices(), kernels=KERNELS | {"matmul": interrupt})
