// The window on the tree. Zooming resizes the picture and panning scrolls it, so touch works as on any page.
class Viewport {
  static READABLE = 0.72;
  static READABLE_WHEN_WIDE = 0.62;
  static PRINTABLE = [1500, 1300];
  static LARGEST = 3;
  static STEP = 1.25;
  static TALLEST = 900;

  constructor(explorer) {
    this.explorer = explorer;
    this.frame = explorer.querySelector(".viewport");
    this.tree = new FoldingTree(this.frame.querySelector("svg"));
    this.widener = explorer.querySelector('[data-action="widen"]');
    this.actions = {
      in: () => this.zoomBy(Viewport.STEP),
      out: () => this.zoomBy(1 / Viewport.STEP),
      fit: () => this.zoomBy(Math.min(1, this.wholeScale()) / this.scale),
      unfold: () => this.holding(this.tree.root, () => this.tree.splits.forEach((card) => (card.folded = false))),
      reset: () => this.reset(),
      widen: () => this.widen(!explorer.classList.contains("wide")),
    };
    for (const button of explorer.querySelectorAll("[data-action]")) {
      button.addEventListener("click", this.actions[button.dataset.action]);
    }
    // Measuring the frame would first lay out every card of a large tree.
    this.tree.foldToFit(0, 0);
    this.tree.draw();
    this.listenToPointer();
    this.listenToKeys();
    this.widen(false);
    // The form moves below the tree if that is what it takes to show every leaf.
    const isFolded = () => this.tree.splits.some((card) => card.folded);
    if (isFolded()) this.widen(true);
    if (isFolded()) this.widen(false);
    this.followResizing();
    this.followPrinting();
  }

  widen(wide) {
    this.explorer.classList.toggle("wide", wide);
    this.widener?.setAttribute("aria-pressed", wide);
    this.reset();
  }

  // The first view: as much of the tree as can be read without panning.
  reset() {
    const { tree, frame } = this;
    const width = frame.offsetWidth - 2;
    const isWide = this.explorer.classList.contains("wide") && innerWidth >= 1100;
    const smallest = isWide ? Viewport.READABLE_WHEN_WIDE : Viewport.READABLE;
    tree.foldToFit(width / smallest, Viewport.TALLEST / smallest);
    this.readerFolded = false;
    const firstScreen = innerHeight - (frame.getBoundingClientRect().top + scrollY);
    const fitsDown = Math.max(0.85, firstScreen / tree.height);
    this.scale = Math.max(smallest, Math.min(1.15, width / tree.width, fitsDown, Viewport.TALLEST / tree.height));
    this.tallest = Math.max(0.85 * innerHeight, Math.ceil(tree.height * this.scale) + 16);
    frame.style.maxHeight = `${this.tallest}px`;
    frame.style.minHeight = `${Math.ceil(tree.height * this.scale)}px`;
    this.draw();
    this.setCurrent(tree.root);
    frame.scrollTo(tree.root.x * this.scale - width / 2, 0);
  }

  followResizing() {
    let width = innerWidth;
    addEventListener("resize", () => {
      // A phone changes its height as it scrolls, and printing has a layout of its own.
      if (innerWidth === width || matchMedia("print").matches) return;
      width = innerWidth;
      this.reset();
    });
  }

  // Paper has its own size, so it gets its own folding unless the reader chose one.
  followPrinting() {
    addEventListener("beforeprint", () => {
      if (!this.readerFolded) this.tree.foldToFit(...Viewport.PRINTABLE);
      this.draw();
    });
    addEventListener("afterprint", () => this.readerFolded || this.reset());
  }

  draw() {
    this.tree.draw();
    this.resize();
  }

  resize() {
    this.tree.svg.style.width = `${this.tree.width * this.scale}px`;
    this.tree.svg.style.height = `${this.tree.height * this.scale}px`;
  }

  wholeScale() {
    return Math.min((this.frame.offsetWidth - 2) / this.tree.width, (this.tallest - 2) / this.tree.height);
  }

  // The point at (x, y) on the screen, by default the frame's middle, stays where it is.
  zoomBy(factor, x, y) {
    const frame = this.frame.getBoundingClientRect();
    x ??= frame.left + frame.width / 2;
    y ??= frame.top + (this.frame.scrollTop ? frame.height / 2 : 0);
    const before = this.tree.svg.getBoundingClientRect();
    this.scale = Math.min(Viewport.LARGEST, Math.max(Math.min(0.4, this.wholeScale()), this.scale * factor));
    this.resize();
    const after = this.tree.svg.getBoundingClientRect();
    const growth = after.width / before.width;
    this.frame.scrollBy(after.left + (x - before.left) * growth - x, after.top + (y - before.top) * growth - y);
  }

  // Changes the folding while one card stays where it is on the screen.
  holding(card, change) {
    const place = () => card.element.getBoundingClientRect().left;
    const before = place();
    change();
    this.readerFolded = true;
    this.draw();
    this.frame.scrollBy(place() - before, 0);
  }

  toggle(card) {
    if (!card.children.length) return;
    this.holding(card, () => (card.folded = !card.folded));
    if (!card.folded) this.reveal([card, ...card.children]);
  }

  // Scrolls the frame, and never the page, until each card in turn is in view.
  reveal(cards) {
    const overshoot = (start, end, from, to) => Math.min(0, start - from - 12) || Math.max(0, end - to + 24);
    for (const card of [...cards].reverse()) {
      const frame = this.frame.getBoundingClientRect();
      const box = card.element.getBoundingClientRect();
      this.frame.scrollBy(
        overshoot(box.left, box.right, frame.left, frame.right),
        overshoot(box.top, box.bottom, frame.top, frame.bottom),
      );
    }
  }

  showPath(nodes) {
    let lit;
    this.holding(this.tree.root, () => (lit = this.tree.light(nodes)));
    this.reveal(lit.reverse());
  }

  // One card at a time is a stop for the Tab key.
  setCurrent(card) {
    this.current?.element.removeAttribute("tabindex");
    this.current = card;
    card.element.setAttribute("tabindex", 0);
  }

  listenToPointer() {
    const { frame } = this;
    let dragged = 0;
    frame.addEventListener("pointerdown", (down) => {
      dragged = 0;
      const onScrollbar = down.target === frame && (down.offsetX >= frame.clientWidth || down.offsetY >= frame.clientHeight);
      if (down.pointerType !== "mouse" || down.button || onScrollbar) return;
      const [left, top] = [frame.scrollLeft, frame.scrollTop];
      const pan = (move) => {
        const [dx, dy] = [move.clientX - down.clientX, move.clientY - down.clientY];
        dragged = Math.max(dragged, Math.hypot(dx, dy));
        frame.scrollTo(left - dx, top - dy);
      };
      addEventListener("pointermove", pan);
      addEventListener("pointerup", () => removeEventListener("pointermove", pan), { once: true });
    });
    frame.addEventListener("click", (event) => {
      const card = this.tree.byElement.get(event.target.closest(".gw-node"));
      if (!card || dragged > 4) return;
      this.setCurrent(card);
      card.element.focus({ preventScroll: true });
      this.toggle(card);
    });
    const zoom = (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoomBy(Math.exp(-Math.max(-30, Math.min(30, event.deltaY)) / 120), event.clientX, event.clientY);
    };
    frame.addEventListener("wheel", zoom, { passive: false });
  }

  listenToKeys() {
    this.frame.addEventListener("keydown", (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      const card = this.current;
      const action = { "+": "in", "=": "in", "-": "out", 0: "fit" }[event.key];
      const next = this.tree.neighbour(card, event.key);
      if (action) {
        this.actions[action]();
      } else if (event.key === "Enter" || event.key === " ") {
        this.toggle(card);
      } else if (next) {
        if (!next.shown) this.toggle(card);
        this.setCurrent(next);
        next.element.focus({ preventScroll: true });
        next.element.scrollIntoView({ block: "nearest", inline: "nearest" });
      } else {
        return;
      }
      event.preventDefault();
    });
  }
}
