"use strict";

// The drawn tree: which cards are folded, where the others go, and the path that is lit.
class FoldingTree {
  constructor(svg) {
    this.svg = svg;
    this.gap = Number(svg.dataset.gap);
    this.margin = Number(svg.dataset.margin);
    const edges = svg.querySelectorAll(".gw-edge");
    this.cards = [...svg.querySelectorAll(".gw-node")].map((element, position) => {
      const [left, y] = element.getAttribute("transform").match(/[-\d.]+/g).map(Number);
      const { width, height } = element.querySelector(".gw-card");
      const card = { element, y, width: width.baseVal.value, height: height.baseVal.value, children: [] };
      card.x = left + card.width / 2;
      card.node = Number(element.dataset.node);
      card.weight = Number(element.dataset.weight);
      card.edge = edges[position - 1];
      return card;
    });
    for (const card of this.cards.slice(1)) {
      card.parent = this.cards[card.element.dataset.parent];
      card.parent.children.push(card);
      card.route = card.edge.getAttribute("d").split(" ");
      card.port = card.route[1] - card.parent.x;
    }
    this.root = this.cards[0];
    this.byElement = new Map(this.cards.map((card) => [card.element, card]));
    this.splits = this.cards.filter((card) => card.children.length).sort((a, b) => b.weight - a.weight);
  }

  // Unfolds as many of the heaviest splits as fit, and always the first.
  foldToFit(width, height) {
    for (const card of this.splits) card.folded = card !== this.root;
    this.place();
    // A root with many branches may be too wide already, and need not keep the rest folded.
    const widest = Math.max(width, this.width);
    for (const card of this.splits.slice(1)) {
      if (!card.shown) continue;
      card.folded = false;
      this.place();
      if (this.width <= widest && this.height <= height) continue;
      card.folded = true;
      this.place();
    }
  }

  // Pushes subtrees together until their outlines meet, as the picture's own layout does for the whole tree.
  place() {
    for (const card of this.cards) card.shown = !card.parent || (card.parent.shown && !card.parent.folded);
    this.shown = this.cards.filter((card) => card.shown);
    for (const card of [...this.shown].reverse()) {
      const below = [];
      let shift = 0;
      for (const child of card.folded ? [] : card.children) {
        const clearances = below.slice(0, child.outline.length).map(([, right], depth) => right - child.outline[depth][0]);
        child.offset = shift = below.length ? Math.max(...clearances) + this.gap : 0;
        child.outline.forEach(([left, right], depth) => (below[depth] = [below[depth]?.[0] ?? left + shift, right + shift]));
      }
      card.middle = shift / 2;
      card.outline = [[-card.width / 2, card.width / 2], ...below.map((ends) => ends.map((x) => x - card.middle))];
    }
    this.root.x = this.margin - Math.min(...this.root.outline.flat());
    for (const card of this.shown.slice(1)) card.x = card.parent.x + card.offset - card.parent.middle;
    this.width = this.root.x + Math.max(...this.root.outline.flat()) + this.margin;
    this.height = Math.max(...this.shown.map((card) => card.y + card.height)) + this.margin;
  }

  draw() {
    this.place();
    for (const card of this.cards) {
      for (const part of [card.element, card.edge]) part?.classList.toggle("hidden", !card.shown);
      if (card.children.length) card.element.setAttribute("aria-expanded", !card.folded);
    }
    for (const card of this.shown) {
      card.element.setAttribute("transform", `translate(${card.x - card.width / 2} ${card.y})`);
      if (!card.edge) continue;
      // The route is "M from y V y C from y to y to y V y".
      card.route[1] = card.route[6] = card.parent.x + card.port;
      card.route[8] = card.route[10] = card.x;
      card.edge.setAttribute("d", card.route.join(" "));
    }
    for (const side of ["width", "height"]) this.svg.setAttribute(side, this[side]);
    this.svg.setAttribute("viewBox", `0 0 ${this.width} ${this.height}`);
  }

  // Lights and unfolds the cards of these nodes, and returns them.
  light(nodes) {
    this.svg.classList.toggle("has-path", nodes.size > 0);
    for (const card of this.cards) {
      for (const part of [card.element, card.edge]) part?.classList.toggle("on-path", nodes.has(card.node));
      if (nodes instanceof Map) this.grade(card, nodes.get(card.node));
    }
    const lit = this.cards.filter((card) => nodes.has(card.node));
    for (const card of lit.slice(1)) card.parent.folded = false;
    return lit;
  }

  // In a fuzzy tree a card is lit by its degree, and a leaf shows how strongly its rule fires.
  grade(card, degree) {
    for (const part of [card.element, card.edge]) part?.style.setProperty("--degree", degree ?? 1);
    card.element.classList.toggle("faint", degree < 0.5);
    if (card.children.length) return;
    if (!card.strength) {
      card.strength = card.element.appendChild(document.createElementNS(this.svg.namespaceURI, "text"));
      card.strength.setAttribute("class", "gw-strength");
      card.strength.setAttribute("x", card.width - 8);
      card.strength.setAttribute("y", card.height - 8);
    }
    card.strength.textContent = degree ? FuzzyWhatIf.degree(degree) : "";
  }

  // Where an arrow key leads from a card: up, down, or along its row.
  neighbour(card, key) {
    if (key === "Home") return this.root;
    if (key === "ArrowUp") return card.parent ?? card;
    if (key === "ArrowDown") return card.children[0] ?? card;
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (!step) return undefined;
    const beside = this.shown[this.shown.indexOf(card) + step];
    return beside?.y === card.y ? beside : card;
  }
}
