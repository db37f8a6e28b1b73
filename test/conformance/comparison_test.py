import math
import unittest

from c_api import StatusError
from comparison import mismatch, verdict, weighted_sum
from machine import Outcome
from tensors import Tensor


def matches(got, data, dtype="f32", **fields):
    shape = [len(got)]
    want = {"dtype": dtype, "shape": shape, "data": data, **fields}
    return mismatch(Tensor(dtype, shape, got), want) is None


def failure(step, function="TFE_Execute", code="INVALID_ARGUMENT", message="bad"):
    return Outcome(error=StatusError(function, code, message), step=step)


class MismatchTest(unittest.TestCase):
    def test_floats_have_a_tolerance(self):
        self.assertTrue(matches([100.0005], [100]))
        self.assertFalse(matches([100.002], [100]))

    def test_scale_widens_the_absolute_tolerance(self):
        self.assertFalse(matches([5e-5], [0]))
        self.assertTrue(matches([5e-5], [0], scale=100))

    def test_exact_outputs_and_integers_have_none(self):
        self.assertFalse(matches([1 + 2**-23], [1], exact=True))
        self.assertFalse(matches([2**62 + 1], [2**62], "i64"))

    def test_expected_numbers_are_rounded_to_the_dtype(self):
        self.assertTrue(matches([0.10009765625], [0.1], "bf16", exact=True))

    def test_special_values(self):
        self.assertTrue(matches([math.nan, math.inf, -0.0], ["nan", "inf", 0]))
        self.assertFalse(matches([-math.inf], ["inf"]))
        self.assertFalse(matches([3e38], ["inf"]))
        self.assertFalse(matches([math.nan], [1]))
        self.assertFalse(matches([1.0], ["nan"]))

    def test_dtype_and_shape_must_be_equal(self):
        want = {"dtype": "f32", "shape": [1], "data": [1]}
        self.assertEqual(mismatch(Tensor("f64", [1], [1.0]), want), "got f64[1], want f32[1]")
        self.assertEqual(mismatch(Tensor("f32", [], [1.0]), want), "got f32[], want f32[1]")

    def test_weighted_sum_covers_elements_that_are_not_sampled(self):
        sampled = {"at": [0], "sum": weighted_sum(Tensor("f32", [3], [1.0, 2.0, 3.0]))}
        self.assertTrue(matches([1.0, 2.0, 3.0], [1], **sampled))
        self.assertFalse(matches([1.0, 3.0, 2.0], [1], **sampled))
        self.assertFalse(matches([1.0, math.nan, 3.0], [1], **sampled))


class VerdictTest(unittest.TestCase):
    ERROR = {"error": {"step": 1, "code": "INVALID_ARGUMENT"}}

    def test_every_observation_is_compared(self):
        case = {"expect": {"y": {"dtype": "i32", "shape": [], "data": [1]}}}
        right, wrong = ("y", Tensor("i32", [], [1])), ("y", Tensor("i32", [], [2]))
        self.assertIsNone(verdict(case, Outcome([right, right])))
        self.assertEqual(verdict(case, Outcome([right, wrong])), "y: element 0: got 2, want 1")

    def test_unexpected_error_fails(self):
        self.assertIn("INVALID_ARGUMENT", verdict({"expect": {}}, failure(0)))

    def test_error_must_match_in_step_call_and_code(self):
        self.assertIsNone(verdict(self.ERROR, failure(1)))
        for outcome in (
            Outcome(),
            failure(0),
            failure(1, function="TFE_OpAddInput"),
            failure(1, code="INTERNAL"),
            failure(1, message=""),
        ):
            self.assertIsNotNone(verdict(self.ERROR, outcome), outcome)

    def test_late_error_needs_deferrable_or_async(self):
        late = failure(2, function="TFE_TensorHandleResolve")
        self.assertIn("came late", verdict(self.ERROR, late))
        self.assertIsNone(verdict(self.ERROR, late, asynchronous=True))
        self.assertIsNone(verdict({"error": self.ERROR["error"] | {"deferrable": True}}, late))
