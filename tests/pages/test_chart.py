from pages.ui.chart import library


def test_plotly_is_served_with_its_licence_and_without_its_wrapper():
    start = library()[:400]
    assert b"MIT license" in start
    assert b"var Plotly=(function(){" in start
    assert b"factory" not in start
    assert library().rstrip().endswith(b"window.Plotly = Plotly;")
