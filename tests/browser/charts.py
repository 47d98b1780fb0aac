"""Plotly charts, as a person uses them."""

_PLACE = """(chart, [name, choice]) => {
    for (const trace of chart.data.filter(trace => (trace.name ?? '').startsWith(name))) {
        const at = (trace.customdata ?? []).findIndex(data => `${data}` === `${choice}`);
        const {xaxis, yaxis} = chart._fullLayout;
        if (at >= 0) return {
            x: xaxis._offset + xaxis.d2p(trace.x[at]), y: yaxis._offset + yaxis.d2p(trace.y[at])
        };
    }
}"""


def plot(page, key):
    return page.locator(f".st-key-{key} .js-plotly-plot")


def click_point(page, key, trace_name, customdata):
    """Click the point with this `customdata`, on a trace whose name starts with `trace_name`."""
    chart = plot(page, key)
    chart.locator(".scatterlayer .point").first.wait_for(state="attached")
    chart.scroll_into_view_if_needed()
    chart.hover()
    place = chart.evaluate(_PLACE, [trace_name, customdata])
    chart.hover(position=place)
    chart.locator(".hovertext").wait_for()
    chart.click(position=place)
