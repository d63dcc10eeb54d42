// Draw the figures of `with_slider`. The slider is a native range input, so that it works by touch,
// keyboard and screen reader.
for (const container of document.querySelectorAll(".interactive-figure")) {
  const { data, layout, name, alt, positions, start, moving } = JSON.parse(container.textContent);
  const staticImage = container.closest(".cell_output").querySelector("img");
  container.innerHTML = `<div class="plot" role="img"></div>
    <label><span></span><input type="range"></label><output></output>`;
  const [plot, label, slider, readout] = container.querySelectorAll(".plot, span, input, output");
  plot.ariaLabel = alt || staticImage.alt;
  Object.assign(slider, { max: positions.length - 1, value: start });

  slider.oninput = () => {
    const position = positions[slider.value];
    label.textContent = `${name} ${position.value}`;
    slider.ariaValueText = position.value;
    readout.textContent = position.reading;
    return Plotly.restyle(plot, { x: position.x, y: position.y }, moving);
  };
  Plotly.newPlot(plot, data, layout, { displayModeBar: false, responsive: true })
    .then(slider.oninput)
    .then(() => staticImage.classList.add("print-only"));
}
