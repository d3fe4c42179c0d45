"""The real Presage, through its C interface. It needs Debian's `presage` package."""

import ctypes
import subprocess
from pathlib import Path

_STREAM = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p)
_PROFILE = """<?xml version="1.0"?>
<Presage>
<PredictorRegistry><LOGGER>ERROR</LOGGER><PREDICTORS>Corpus User Recency</PREDICTORS>
</PredictorRegistry>
<ContextTracker><LOGGER>ERROR</LOGGER><SLIDING_WINDOW_SIZE>80</SLIDING_WINDOW_SIZE>
<LOWERCASE_MODE>yes</LOWERCASE_MODE><ONLINE_LEARNING>yes</ONLINE_LEARNING></ContextTracker>
<Selector><LOGGER>ERROR</LOGGER><SUGGESTIONS>5</SUGGESTIONS>
<REPEAT_SUGGESTIONS>{repeat}</REPEAT_SUGGESTIONS>
<GREEDY_SUGGESTION_THRESHOLD>0</GREEDY_SUGGESTION_THRESHOLD></Selector>
<Predictors>
<Corpus>{ngram}<DBFILENAME>{folder}/corpus.db</DBFILENAME><LEARN>false</LEARN></Corpus>
<User>{ngram}<DBFILENAME>{folder}/user.db</DBFILENAME><LEARN>true</LEARN></User>
<Recency><PREDICTOR>RecencyPredictor</PREDICTOR><LOGGER>ERROR</LOGGER><LAMBDA>1</LAMBDA>
<N_0>1</N_0><CUTOFF_THRESHOLD>20</CUTOFF_THRESHOLD></Recency>
</Predictors>
</Presage>
"""
_NGRAM = (
    "<PREDICTOR>SmoothedNgramPredictor</PREDICTOR><LOGGER>ERROR</LOGGER>"
    "<DELTAS>0.01 0.1 0.89</DELTAS><DatabaseConnector><LOGGER>ERROR</LOGGER></DatabaseConnector>"
)


class Presage:
    """Trigrams of `corpus`, trigrams learned as it goes, and recency, at its stock weights."""

    def __init__(self, corpus: Path, folder: Path, *, repeat: bool):
        for order in "123":
            make = ["text2ngram", "-n", order, "-l", "-f", "sqlite", "-o", folder / "corpus.db"]
            subprocess.run([*make, corpus], check=True, capture_output=True)
        profile = folder / "presage.xml"
        profile.write_text(
            _PROFILE.format(ngram=_NGRAM, folder=folder, repeat="yes" if repeat else "no")
        )

        self._past, nothing = ctypes.create_string_buffer(b""), ctypes.create_string_buffer(b"")
        self._streams = (
            _STREAM(lambda _: ctypes.addressof(self._past)),
            _STREAM(lambda _: ctypes.addressof(nothing)),
        )
        self._library, self._handle = ctypes.CDLL("libpresage.so.1"), ctypes.c_void_p()
        past, future = self._streams
        if self._library.presage_new_with_config(
            past, None, future, None, bytes(profile), ctypes.byref(self._handle)
        ):
            raise RuntimeError("Presage did not start")

    def suggest(self, text):
        self._past = ctypes.create_string_buffer(text.encode())
        found, words = ctypes.POINTER(ctypes.c_char_p)(), []
        if self._library.presage_predict(self._handle, ctypes.byref(found)):
            raise RuntimeError("Presage failed")
        while word := found[len(words)]:
            words.append(word.decode(errors="replace"))
        self._library.presage_free_string_array(found)
        return words
