// Everything on the page that overlaps or is cut off, measured as the browser drew it.
() => {
  const flaws = [];
  const all = (selector, root = document) => [...root.querySelectorAll(selector)].filter((part) => !part.closest(".hidden"));
  const box = (part) => part.getBoundingClientRect();
  const name = (part) => `${part.getAttribute("class") ?? part.tagName} "${(part.textContent || part.parentNode.textContent).trim().slice(0, 40)}"`;
  const overlap = (a, b, slack) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > slack && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > slack;
  const inside = (part, holder) => {
    const [a, b] = [box(part), box(holder)];
    if (a.left < b.left - 1 || a.right > b.right + 1 || a.top < b.top - 1 || a.bottom > b.bottom + 1) flaws.push(`${name(part)} leaves ${name(holder)}`);
  };
  // A text's box includes the font's leading, which may touch its neighbour's.
  const ink = (part) => {
    const { left, right, top, bottom, height } = box(part);
    const leading = part.tagName === "text" ? 0.2 * Math.min(height, 20) : 0;
    return { left, right, top: top + leading, bottom: bottom - leading };
  };
  const apart = (parts) => {
    const boxes = parts.map(ink);
    boxes.forEach((a, i) => {
      for (let j = 0; j < i; j++) if (overlap(a, boxes[j], 0.5)) flaws.push(`${name(parts[i])} overlaps ${name(parts[j])}`);
    });
  };

  for (const svg of all(".gw-tree")) {
    const shapes = all(".gw-card, .gw-pill, .gw-legend text", svg);
    apart(shapes);
    for (const part of [...shapes, ...all('[aria-expanded="false"] .gw-fold', svg)]) inside(part, svg);
    for (const node of all(".gw-node", svg)) {
      for (const part of all(":scope > text, :scope > path", node)) inside(part, node.querySelector(".gw-card"));
      for (const label of all(".gw-label", node)) inside(label, node.querySelector(".gw-pill"));
      apart(all(":scope > text", node));
    }
  }
  for (const plot of all(".plot")) {
    apart(all("text", plot));
    for (const part of all("text, path, circle", plot)) inside(part, plot);
  }
  for (const part of all("header *, .panel, .panel > *, .toolbar *, #answer *, label > span, th, td")) {
    if (part.clientWidth && part.scrollWidth > part.clientWidth + 1 && getComputedStyle(part).overflowX === "visible") flaws.push(`${name(part)} overflows`);
  }
  apart(all(".panel, .tiles > div, h1, .verdict"));
  if (document.body && document.documentElement.scrollWidth > innerWidth) flaws.push("the page scrolls sideways");
  return flaws.slice(0, 10);
}
