// The what-if form. `predict` is the model's JavaScript export; this only reads the fields and shows its answer.
class WhatIf {
  static MOST_CLASSES = 4;
  static MOST_ENDS = 3;

  constructor(form, showPath) {
    this.form = form;
    this.words = JSON.parse(document.getElementById("what-if-words").textContent);
    this.output = document.getElementById("answer");
    const update = () => showPath(this.answer());
    form.addEventListener("input", update);
    form.addEventListener("submit", (event) => event.preventDefault());
    // The tree stays plain until the reader turns to the form.
    form.addEventListener("focusin", update, { once: true });
    this.answer();
  }

  static element(tag, className, ...contents) {
    const made = Object.assign(document.createElement(tag), { className });
    made.append(...contents);
    return made;
  }

  static percent(share) {
    if (share > 0 && share <= 0.005) return "<1%";
    return share >= 0.995 && share < 1 - 1e-9 ? ">99%" : `${Math.round(100 * share)}%`;
  }

  // Shows the answer, and returns the nodes that the case passed.
  answer() {
    const { element } = WhatIf;
    const row = Object.create(null);
    this.entered = new Map();
    this.words.fields.forEach((field, position) => {
      const input = this.form.elements[position];
      const [value, text] = field.choices?.[input.selectedIndex] ?? [input.value, input.value.trim()];
      row[field.name] = value === "" ? null : value;
      this.entered.set(field.column, value === "" ? "blank" : text);
    });
    let result;
    try {
      result = predict(row);
    } catch (error) {
      this.output.replaceChildren(element("p", "problem", `${error.message}.`));
      return new Set();
    }
    const ends = [...result.nodes].sort((a, b) => b[1] - a[1]);
    this.output.replaceChildren(
      element("p", "note", `Predicted ${this.words.target}`),
      element("p", "decision", this.decision(result)),
      ...this.chances(result),
      ...this.byCost(result),
      ...this.reasons(ends, result),
    );
    return this.passed(ends);
  }

  passed(ends) {
    return new Set(ends.flatMap(([node]) => this.path(node)));
  }

  decision({ prediction, probabilities, nodes }) {
    if (probabilities) return this.words.classes.find(({ key }) => String(key) === String(prediction)).text;
    if (nodes.length === 1) return this.words.nodes[nodes[0][0]].answer;
    return prediction.toLocaleString("en", { maximumSignificantDigits: 6 });
  }

  chances({ probabilities, nodes }) {
    const { element } = WhatIf;
    const likeliest = this.words.classes
      .map((label) => ({ ...label, chance: probabilities[label.key] }))
      .filter(({ chance }) => chance > 0)
      .sort((a, b) => b.chance - a.chance);
    // A node that predicts a set of labels brings their scores.
    const shown = this.words.nodes[nodes[0]?.[0]]?.scores ?? likeliest.slice(0, WhatIf.MOST_CLASSES);
    return shown.map(({ text, colour, chance }) => {
      const bar = element("i", "bar");
      Object.assign(bar.style, { width: `${100 * chance}%`, background: colour });
      return element("div", "chance", element("span", "", text), bar, element("span", "", WhatIf.percent(chance)));
    });
  }

  byCost({ prediction, probabilities }) {
    const isOutweighed = Object.values(probabilities ?? {}).some((chance) => chance > probabilities[prediction] + 1e-9);
    return isOutweighed ? [WhatIf.element("p", "note", `This is ${this.words.by_cost}.`)] : [];
  }

  path(end) {
    const nodes = [];
    for (let node = end; node >= 0; node = this.words.nodes[node].parent) nodes.push(node);
    return nodes.reverse();
  }

  reasons(ends) {
    const { element } = WhatIf;
    const blend = `A blank sends this case down ${ends.length} paths, and the answer is their weighted average.`;
    const parts = ends.slice(0, WhatIf.MOST_ENDS).flatMap(([end, share]) => {
      const { rule, answer, evidence } = this.words.nodes[end];
      // A later condition on a column includes the earlier ones, so it takes their place.
      const conditions = new Map(this.path(end).flatMap((node) => this.words.nodes[node].conditions));
      const items = [...conditions].map(([column, text]) => {
        const value = this.entered.get(column);
        return element("li", "", text, element("small", "", text.endsWith(` is ${value}`) ? "" : `(here ${value})`));
      });
      let heading = rule ? `Rule ${rule} applies` : "It stops where no branch fits its value";
      if (ends.length > 1) heading += ` for ${WhatIf.percent(share)}, and says ${answer}`;
      const list = items.length || !rule ? items : [element("li", "", "no earlier rule applies")];
      return [element("p", "because", heading), element("ul", "", ...list), element("p", "note", `In training: ${evidence}.`)];
    });
    return ends.length > 1 ? [element("p", "note", blend), ...parts] : parts;
  }
}
