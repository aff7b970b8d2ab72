"""Inflected forms of terms, in an English source and in a translation."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import xindaya
from xindaya import Constraint, Glossary
from xindaya.core.types import Span
from xindaya.resources.required_terms import required_form, required_places


def found(terms, text, language="en"):
    glossary = Glossary(terms if isinstance(terms, dict) else {terms: "译"})
    return [(term.span.of(text), term.target) for term in glossary.find(text, language)]


@pytest.mark.parametrize(
    ("term", "text", "expected"),
    [
        ("package", "Install the packages.", "packages"),
        ("Package", "Install the packages.", "packages"),
        ("package", "Packages are signed.", "Packages"),
        ("package", "Installing New Packages", "Packages"),
        ("package", "Click Packages to see them.", "Packages"),
        ("package", "INSTALL THE PACKAGES", "PACKAGES"),
        ("package", "The package's name", "package"),
        ("package", "The packages’ names", "packages"),
        ("party", "Both of the Parties agree.", "Parties"),
        ("policy", "Our policies", "policies"),
        ("patch", "Two patches", "patches"),
        ("child", "The children's room", "children"),
        ("mouse", "Two mice", "mice"),
        ("index", "Both indices", "indices"),
        ("analysis", "The analyses", "analyses"),
        ("criterion", "The criteria", "criteria"),
        ("person", "Three people", "people"),
        ("leaf", "The leaves fall.", "leaves"),
        ("log", "Read the logs.", "logs"),
        ("kubelet", "All kubelets", "kubelets"),
        ("API", "Two APIs", "APIs"),
        ("URL", "Two urls", "urls"),
        ("OS", "Both OSes", "OSes"),
        ("window", "Windows are open.", "Windows"),
        ("source package", "Two source packages", "source packages"),
        ("consumer good", "Consumer goods", "Consumer goods"),
        ("bill of lading", "Two bills of lading", "bills of lading"),
        ("attorney general", "The attorneys general", "attorneys general"),
        ("mother-in-law", "Their mothers-in-law", "mothers-in-law"),
        ("add-on", "Two add-ons", "add-ons"),
        ("plug-in", "Two plug-ins", "plug-ins"),
        ("deploy", "We deployed it.", "deployed"),
        ("deploy", "It deploys itself.", "deploys"),
        ("configure", "Configuring it is easy.", "Configuring"),
        ("log in", "She logged in.", "logged in"),
        ("log in", "The user logs in.", "logs in"),
    ],
)
def test_an_inflected_term_is_found(term, text, expected):
    assert found(term, text) == [(expected, "译")]


@pytest.mark.parametrize(
    ("term", "text"),
    [
        ("new", "The news"),
        ("good", "The goods are better."),
        ("custom", "Pass through customs."),
        ("medium", "Social media"),
        ("US", "It uses us."),
        ("IT", "Its name is its own."),
        ("hi", "This is his."),
        ("A", "As it is"),
        ("HTTP", "HTTPS or https"),
        ("IO", "iOS"),
        ("aid", "They treat AIDS."),
        ("RAM", "Two rams"),
        ("window", "It runs on Windows."),
        ("Window", "Windows 11 is out."),
        ("state", "She lives in the United States."),
        ("book", "He books a room, and we booked one."),
        ("build", "The building"),
        ("train", "Training data"),
        ("log", "She logged in."),
        ("log in", "The logs in this folder"),
        ("life", "Tom lives here."),
        ("leaf", "The train leaves soon."),
        ("find", "We found it."),
        ("package manager", "The packages manager"),
        ("packages", "One package"),
    ],
)
def test_another_word_is_not_taken_for_a_form(term, text):
    assert found(term, text) == []


def test_an_exact_entry_wins():
    terms = {"Window": "窗口", "Windows": None, "setting": "环境", "settings": "设置"}
    assert found(terms, "Windows has settings.") == [("Windows", "Windows"), ("settings", "设置")]


def test_case_tells_a_plural_from_a_name():
    terms = {"window": "窗口", "Windows": None}
    assert found(terms, "Windows has windows.") == [("Windows", "Windows"), ("windows", "窗口")]


def test_a_term_that_is_not_translated_keeps_the_form_of_the_text():
    terms = dict.fromkeys(["iPhone", "pod", "Apple", "React"])
    assert found(terms, "iPhones, Pods and apples reacted.") == [("iPhones", "iPhones"), ("Pods", "Pods")]


def test_only_english_is_inflected_so():
    assert found("package", "Les packages", "fr") == []
    assert found("package", "The packages", "en-GB") == [("packages", "译")]


@given(st.lists(st.sampled_from(["box", "boxes", "tool", "tools", "of", "red"]), max_size=12))
def test_plurals_are_found_where_their_singulars_are(words):
    glossary = Glossary({"box": "1", "red tool": "2", "tool": "3"})
    singular = [{"boxes": "box", "tools": "tool"}.get(word, word) for word in words]
    one, other = ([term.target for term in glossary.find(" ".join(text), "en")] for text in (words, singular))
    assert one == other


def test_the_plural_takes_the_term_in_a_translation():
    translator = xindaya.load("rules", source="en", target="zh")
    assert "软体套件" in translator.translate("Install the packages.", glossary={"package": "软体套件"}).text


@pytest.mark.parametrize(
    ("required", "language", "text", "expected"),
    [
        ("package", "en", "Two packages and a package", ["packages", "package"]),
        ("update", "en", "It was updated.", ["updated"]),
        ("bill of lading", "en", "The bills of lading", ["bills of lading"]),
        ("take effect", "en", "It took effect.", ["took effect"]),
        ("new", "en", "The news", []),
        ("good", "en", "The goods", []),
        ("Paket", "de", "Die Pakete im Paketdienst", ["Pakete"]),
        ("Buch", "de", "Zwei Bücher", ["Bücher"]),
        ("réseau local", "fr", "Les réseaux locaux", ["réseaux locaux"]),
        ("软件包", "zh", "安装软件包。", ["软件包"]),
    ],
)
def test_a_translation_has_a_term_in_any_form(required, language, text, expected):
    places = required_places(Constraint(Span(0, 1), required), "词", text, language)
    assert [place.of(text) for place in places] == expected


@pytest.mark.parametrize(
    ("required", "written", "expected"),
    [
        ("package", "Packages", "packages"),
        ("iPhone", "Iphones", "iPhones"),
        ("Service Level", "service levels", "Service Levels"),
        ("go live", "went live", "went live"),
        ("package", "PACKAGE", "package"),
        ("package", "parcels", "packages"),
        ("bill of lading", "delivery notes", "bills of lading"),
        ("package", "parcel", "package"),
        ("package", "data", "package"),
        ("software", "programs", "software"),
        ("settings", "options", "settings"),
        ("Acme", "companies", "Acme"),
        ("package", "", "package"),
    ],
)
def test_a_term_is_written_in_the_form_that_the_engine_chose(required, written, expected):
    assert required_form(Constraint(Span(2, 3), required), "三个词", written, "en") == expected


@pytest.mark.parametrize("source", ["这个词", "一个词", "1个词"])
def test_a_term_is_not_made_plural_where_the_source_counts_one(source):
    assert required_form(Constraint(Span(2, 3), "package"), source, "parcels", "en") == "package"


def test_a_term_does_not_end_between_a_measure_word_and_its_noun():
    assert found({"这本": "This", "书": "book"}, "我喜欢这本书", "zh") == [("书", "book")]


def test_a_term_that_is_not_translated_is_never_inflected():
    term = Constraint(Span(0, 3), "pod")
    assert required_places(term, "pod", "two pods", "en") == []
    assert required_form(term, "pod", "pods", "en") == "pod"


@pytest.mark.parametrize("owner", ["The package's", "The package’s", "The packages'"])
def test_a_terms_possessive_is_translated(owner):
    translator = xindaya.load("rules", source="en", target="zh")
    assert (
        translator.translate(f"{owner} name is long.", glossary={"package": "套件"}).text
        == "套件的名字很长。"
    )
