"""`umscope doctor --run` through the real recorder library."""

import shutil

import mock_doctor
from mock_doctor import HOST_TABLES, MANAGED, PAGEABLE, PAGING, gpu
from recordings import read_recording
from test_recorder import LIBRARY, PROGRAM

THROUGH_RECORDER = ("--run", "--with", "cupti", "--profiler-path", LIBRARY)


class Recorder(mock_doctor.DoctorCase):
    def setUp(self):
        super().setUp()
        for tool in ("readelf", "addr2line"):
            (self.folder / "bin" / tool).symlink_to(shutil.which(tool))

    def test_a_recording_says_what_the_driver_said_of_the_platform(self):
        for attributes, words in (((), []), ((PAGEABLE,), ["hmm"]), ((PAGEABLE, HOST_TABLES), ["ats"])):
            options = {"STANDIN_CUPTI": str(PROGRAM), "STANDIN_GPU": gpu(90, MANAGED, PAGING, *attributes)}
            self.doctor(*THROUGH_RECORDER, "--no-managed", "-o", self.folder / "kept", **options)
            said = " ".join(
                read_recording(self.folder / "kept/cupti-explicit.csv").values("platform")
            ).split()
            self.assertEqual([word for word in said if word not in ("arm", "power")], words)

    def test_every_check_passes_on_right_records(self):
        report = self.report(*THROUGH_RECORDER, STANDIN_CUPTI=str(PROGRAM))
        found = {(check["program"], check["check"]): check["found"] for check in report["checks"]}
        self.assertEqual(found["managed", "faults_as_predicted"], 24)
        self.assertEqual(found["managed", "site_found"], 1)
        self.assertEqual(found["prefetch", "prefetch_call_bytes"], 16 << 20)
        self.assertEqual(found["advise", "read_mostly_bytes"], 8 << 20)
