import json
import math
import tempfile
import unittest
from pathlib import Path

from c_api import StatusError
from comparison import mismatch
from corpus import Shard, append_case, find_tiers, load_cases
from machine import Outcome
from record import check_draft, split_drafts
from recording import BadDraft, complete_case, expectation, outputs_to_record
from tensors import Tensor, rounded

NEGATE = {"op": "Neg", "in": ["x"], "out": ["y"]}
DRAFT = {"inputs": {"x": {"dtype": "f32", "shape": [], "data": [1]}}, "steps": [NEGATE]}


class RecordingTest(unittest.TestCase):
    def test_numbers_are_short_and_read_back_exactly(self):
        tensor = Tensor("f32", [4], rounded("f32", [0.1, 1 / 3, math.nan, -math.inf]))
        want = expectation(tensor, {"exact": True})
        self.assertEqual(want["data"], [0.1, 0.33333334, "nan", "-inf"])
        self.assertIsNone(mismatch(tensor, want))

    def test_large_output_is_sampled_unless_its_sum_is_not_finite(self):
        tensor = Tensor("f32", [101], [float(i) for i in range(101)])
        want = expectation(tensor, {})
        self.assertEqual(want["at"], list(range(0, 101, 10)))
        self.assertIsNone(mismatch(tensor, want))
        tensor.values[5] = math.nan
        self.assertIsNotNone(mismatch(tensor, want))
        self.assertEqual(len(expectation(tensor, {})["data"]), 101)

    def test_answer_keeps_the_drafts_hints(self):
        draft = DRAFT | {"expect": {"y": {"scale": 4}}}
        case = complete_case(draft, Outcome([("y", Tensor("f32", [], [-1.0]))]))
        answer = {"dtype": "f32", "shape": [], "data": [-1], "scale": 4}
        self.assertEqual(case, DRAFT | {"expect": {"y": answer}})

    def test_error_replaces_the_answer(self):
        outcome = Outcome(error=StatusError("TFE_Execute", "INVALID_ARGUMENT", "bad"), step=0)
        case = complete_case(DRAFT | {"error": {"deferrable": True}}, outcome)
        error = {"step": 0, "code": "INVALID_ARGUMENT", "deferrable": True}
        steps = [*DRAFT["steps"], {"resolve": ["y"]}]
        self.assertEqual(case, DRAFT | {"steps": steps, "error": error})

    def test_default_outputs_skip_variables_and_released_results(self):
        steps = [
            {"op": "VarHandleOp", "in": [], "out": ["v"]},
            {"op": "IdentityN", "in": [["x", "x", "x"]], "out": ["read", "dropped", "kept"]},
            {"resolve": ["read"]},
            {"release": ["read", "dropped"]},
        ]
        self.assertEqual(list(outputs_to_record(DRAFT | {"steps": steps})), ["read", "kept"])

    def test_mistakes_in_a_draft_are_named(self):
        for change, message in (
            ({"steps": [{"release": ["x"]}, NEGATE]}, "step 1: x is undefined"),
            ({"steps": [NEGATE, NEGATE]}, "step 1: y is already defined"),
            ({"expect": {"z": {}}}, "expect: z"),
            ({"inputs": {"x": {"dtype": "f32", "shape": [2], "data": [1]}}}, "needs 2"),
        ):
            with self.assertRaisesRegex(BadDraft, message):
                outputs_to_record(DRAFT | change)
        with self.assertRaisesRegex(BadDraft, "lacks the field 'steps'"):
            check_draft({"inputs": {}}, "core/Neg")
        with self.assertRaisesRegex(BadDraft, "malformed"):
            split_drafts("{")

    def test_drafts_follow_one_another_and_may_name_their_group(self):
        drafts = [DRAFT, DRAFT | {"group": "wide/Abs"}]
        read = split_drafts("\n".join(json.dumps(draft, indent=1) for draft in drafts))
        self.assertEqual([check_draft(d, "core/Neg") for d in read], ["core/Neg", "wide/Abs"])

    def test_strings_hold_any_bytes(self):
        tensor = Tensor("string", [2], [b"inf", b"\xff\x00"])
        want = expectation(tensor, {})
        self.assertEqual(want["data"], ["inf", {"hex": "ff00"}])
        self.assertIsNone(mismatch(tensor, want))
        self.assertIsNotNone(mismatch(Tensor("string", [2], [b"inf", b""]), want))


class CorpusTest(unittest.TestCase):
    def setUp(self):
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for group in ("core/Abs", "core/Neg", "core/Neg", "extra/Abs"):
            append_case(self.root, group, DRAFT)

    def ids(self, shard):
        return [case["id"] for case in load_cases(self.root, find_tiers(self.root), "", shard)]

    def test_appended_cases_are_numbered_and_read_back(self):
        cases = list(load_cases(self.root, ["core"], "Neg", Shard()))
        self.assertEqual(cases, [{"id": f"core/Neg/{n}", **DRAFT} for n in ("000", "001")])

    def test_shards_split_the_corpus_between_files(self):
        self.assertEqual(self.ids(Shard.parse("1/2")), ["core/Abs/000", "extra/Abs/000"])
        self.assertEqual(self.ids(Shard.parse("2/2")), ["core/Neg/000", "core/Neg/001"])

    def test_shard_must_be_in_range(self):
        for text in ("0/2", "3/2", "2", "a/b"):
            self.assertRaises(ValueError, Shard.parse, text)
