
for (const box of document.querySelectorAll(".flame")) {
  const rowHeight = 19;
  const frames = JSON.parse(box.dataset.rows).map(([depth, name, left, width, weight, other]) => (
    { depth, name, left, width, weight, other, element: document.createElement("button") }));
  const [root] = frames;
  const isDifference = root.other > 0;
  const canvas = box.querySelector(".frames");
  const status = box.querySelector("output");

  // Weights are bytes, microseconds or picoseconds.
  const times = ["ps", "ns", "µs", "ms", "s"];
  const units = { bytes: ["B", "kB", "MB", "GB"], us: times.slice(2), ps: times }[box.dataset.unit];
  const amount = (weight) => {
    const power = Math.min(Math.floor(Math.log10(Math.max(weight, 1)) / 3), units.length - 1);
    return `${Number((weight / 1000 ** power).toPrecision(3))} ${units[power]}`;
  };
  const share = (weight) => `${((100 * weight) / root.weight).toFixed(1)}%`;
  const describe = (frame) => isDifference
    ? `${frame.name}: ${amount(frame.other)} → ${amount(frame.weight)}`
    : `${frame.name}: ${amount(frame.weight)}, ${share(frame.weight)}`;

  const colourOf = (frame) => {
    if (isDifference) {
      const change = (frame.weight - frame.other) / frame.width;
      return `color-mix(in srgb, ${change > 0 ? "#e69f00" : "#56b4e9"} ${100 * Math.sqrt(Math.abs(change))}%, #dfe2e6)`;
    }
    const hash = [...frame.name].reduce((sum, letter) => (31 * sum + letter.codePointAt(0)) % 997, 0);
    return `hsl(${24 + (hash % 26)} 85% ${66 + (hash % 13)}%)`;
  };

  const zoom = (focus) => {
    let deepest = 0;
    for (const frame of frames) {
      const from = Math.max(frame.left, focus.left);
      const width = Math.min(frame.left + frame.width, focus.left + focus.width) - from;
      frame.element.hidden = width <= 0;
      frame.element.style.left = `${(100 * (from - focus.left)) / focus.width}%`;
      frame.element.style.width = `${(100 * width) / focus.width}%`;
      frame.element.classList.toggle("caller", frame.depth < focus.depth);
      if (width > 0) deepest = Math.max(deepest, frame.depth);
    }
    canvas.style.height = `${rowHeight * (deepest + 1)}px`;
    status.value = describe(focus);
  };

  for (const frame of frames) {
    // A narrow frame shows only the start of its name, and outer namespaces say least.
    const textContent = frame.name.split("::").slice(-2).join("::");
    Object.assign(frame.element, { textContent, title: describe(frame), onclick: () => zoom(frame) });
    Object.assign(frame.element.style, { top: `${rowHeight * frame.depth}px`, background: colourOf(frame) });
    canvas.append(frame.element);
  }
  box.querySelector(".reset").onclick = () => zoom(root);
  box.querySelector("input").oninput = (event) => {
    const wanted = event.target.value.toLowerCase();
    let found = 0;
    // Callers come first, so a match inside a match is not counted twice.
    let countedUntil = 0;
    for (const frame of frames) {
      const matches = wanted !== "" && frame !== root && frame.name.toLowerCase().includes(wanted);
      frame.element.classList.toggle("found", matches);
      if (matches && frame.left >= countedUntil) {
        found += frame.weight;
        countedUntil = frame.left + frame.width;
      }
    }
    canvas.classList.toggle("searching", wanted !== "");
    status.value = wanted === "" ? describe(root) : `found in ${amount(found)}, ${share(found)}`;
  };
  zoom(root);
}
