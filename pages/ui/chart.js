// Draws a Plotly figure, and redraws it in place when the figure or the theme changes.

// Relative, so that it holds under any base path; chart.py serves it.
const LIBRARY = "plotly.min.js";
const AT_ONCE = { frame: { duration: 0, redraw: false }, transition: { duration: 0 } };
const CORNERS = "M0 0h350v100H100v250H0zM650 0h350v350H900V100H650zM0 650h100v250h250v100H0z" +
  "M900 650h100v350H650V900h250z";

function library() {
  window.plotlyLoading ??= new Promise((loaded, failed) => {
    const script = Object.assign(document.createElement("script"), { src: LIBRARY });
    script.onload = () => loaded(window.Plotly);
    script.onerror = () => {
      delete window.plotlyLoading;
      failed(new Error("The plotting library could not be loaded, so reload the page."));
    };
    document.head.append(script);
  });
  return window.plotlyLoading;
}

function themeOf(element, fixedrange) {
  const style = getComputedStyle(element);
  const value = (name) => style.getPropertyValue(`--st-${name}`).trim();
  const [text, ground, grid] = ["text-color", "background-color", "border-color-light"].map(value);
  const font = { family: value("font"), size: 12, color: text };
  const axis = { linecolor: grid, gridcolor: grid, zerolinecolor: grid, ticklabelstandoff: 4 };
  // A drag that was meant as a click would otherwise slide the plot away.
  axis.fixedrange = fixedrange;
  axis.title = { standoff: 10, font: { size: 13 } };
  return {
    layout: {
      font,
      paper_bgcolor: ground,
      plot_bgcolor: ground,
      xaxis: { ...axis, showgrid: false },
      yaxis: axis,
      title: { font: { weight: 600 } },
      hoverlabel: { bgcolor: ground, bordercolor: value("border-color"), font },
      modebar: { bgcolor: "transparent", color: value("gray-color"), activecolor: text },
      coloraxis: { colorbar: { outlinewidth: 0 } },
    },
    data: { heatmap: [{ colorbar: { outlinewidth: 0, thickness: 16 } }] },
  };
}

function configOf(layout) {
  const fullScreen = {
    name: "Full screen",
    icon: { width: 1000, height: 1000, path: CORNERS },
    click: (plot) =>
      document.fullscreenElement
        ? document.exitFullscreen()
        : plot.parentElement.requestFullscreen(),
  };
  const tools = layout.dragmode === "lasso" ? ["lasso2d", "zoom2d", "pan2d", "resetScale2d"] : [];
  // The buttons are listed, since Plotly's own list has one that uploads the figure.
  return { displaylogo: false, showTips: false, modeBarButtons: [[...tools, "toImage", fullScreen]] };
}

// Equal for two line plots on fixed axes that differ only in their points.
function outlineOf(data, layout) {
  const fixed = layout.xaxis?.range && layout.yaxis?.range;
  if (!fixed || data.some((trace) => trace.type !== "scatter")) return null;
  return JSON.stringify([layout, data.map(({ x, y, text, customdata, ...rest }) => rest)]);
}

class Chart {
  constructor(frame) {
    this.frame = frame;
    this.plot = frame.appendChild(document.createElement("div"));
    this.drawing = Promise.resolve();
    this.resizing = new ResizeObserver(() => this.drawNext());
    this.resizing.observe(frame);
  }

  update({ data, setTriggerValue }) {
    Object.assign(this, { data, report: (chosen) => setTriggerValue("chosen", chosen) });
    this.frame.style.height = `${data.height}px`;
    this.frame.ariaLabel = data.about;
    this.drawNext();
  }

  drawNext() {
    this.drawing = this.drawing
      .then(() => this.draw())
      .catch((error) => (this.frame.textContent = error.message));
  }

  async draw() {
    const Plotly = await library();
    const { clientWidth: width, clientHeight: height } = this.frame;
    const template = themeOf(this.frame, this.data.reports !== "lasso");
    const [look, figure] = [JSON.stringify([width, height, template]), this.data.figure];
    if (!width || (look === this.look && figure === this.figure)) return;
    const { data, layout } = JSON.parse(figure);
    const [outline, before] = [outlineOf(data, layout), { ...this }];
    Object.assign(this, { look, figure, outline });
    if (look === before.look) {
      // Moving the points alone takes half as long as a redraw.
      if (outline && outline === before.outline) return Plotly.animate(this.plot, { data }, AT_ONCE);
      // Starting from the margins that it has spares Plotly a second pass, and the axes a jump.
      const { l, r, t, b } = this.plot._fullLayout._size;
      layout.margin = { ...layout.margin, l, r, t, b };
    }
    await Plotly.react(this.plot, data, { ...layout, template, width, height }, configOf(layout));
    if (!before.look) this.listen();
  }

  listen() {
    const choices = (event) => event.points.map((point) => point.customdata ?? []);
    this.plot.on("plotly_click", (event) => {
      const choice = choices(event).findLast((each) => each.length);
      if (choice && this.data.reports === "click") this.report(Array.from(choice));
    });
    this.plot.on("plotly_selected", (event) => event && this.report(choices(event).flat()));
    this.plot.on("plotly_deselect", () => this.report([]));
  }

  remove() {
    this.resizing.disconnect();
    this.drawing.then(() => window.Plotly?.purge(this.plot));
  }
}

export default function (component) {
  const frame = component.parentElement.querySelector(".chart");
  frame.chart ??= new Chart(frame);
  frame.chart.update(component);
  return () => frame.chart.remove();
}
