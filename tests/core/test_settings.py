import pytest

from elan_strokes.core.errors import StrokesError
from elan_strokes.core.settings import Settings


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("svm_c", "2,5", 2.5),
        ("svm_c", " Auto ", None),
        ("svm_gamma", "5.0E-4", 0.0005),
        ("context_size", "120.0", 120),
        ("context_size", "0", 0),
        ("media_offset", "-2000", -2000),
        ("media_offset", "", None),
        ("sensitivity", "auto", 0.5),
        ("hand", "Left", "left"),
        ("stroke_labels", "beat; iconic , big sweep,", ("beat", "iconic", "big sweep")),
        ("tier_name", " auto ", "auto"),
    ],
)
def test_values_as_users_type_them(name, text, value):
    assert getattr(Settings.from_text({name: text, "unknown": "ignored"}), name) == value


@pytest.mark.parametrize(
    ("name", "text", "mend"),
    [
        ("media_offset", "2.000", "two ways"),
        ("media_offset", "2,000", "two ways"),
        ("media_offset", "2,5", "whole number of milliseconds"),
        ("media_offset", "soon", "plain number"),
        ("media_offset", "inf", "plain number"),
        ("svm_c", "nan", "number from"),
        ("svm_c", "0", "number from"),
        ("sensitivity", "50", "from 0 to 1"),
        ("person", "0", "from 1 to"),
        ("method", "best", "adaptive, paper"),
    ],
)
def test_a_bad_value_names_the_setting_and_the_mend(name, text, mend):
    with pytest.raises(StrokesError, match=f"{name} .*{mend}"):
        Settings.from_text({name: text})


@pytest.mark.parametrize(
    "settings",
    [Settings(), Settings(svm_gamma=1e-7, media_offset=0, person=2, stroke_labels=("a b", "c"), hand="both")],
)
def test_settings_survive_being_spelt_out(settings):
    assert Settings.from_text(settings.as_text()) == settings


def test_one_string_is_not_taken_for_a_list_of_letters():
    with pytest.raises(StrokesError, match="tuple"):
        Settings(stroke_labels="beat")


@pytest.mark.parametrize(
    ("name", "value"), [("sensitivity", None), ("person", "auto"), ("skin_roi", (1, 2, 3, 4))]
)
def test_a_value_of_the_wrong_type_names_the_setting(name, value):
    with pytest.raises(StrokesError, match=name):
        Settings(**{name: value})
