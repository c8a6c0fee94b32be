// The what-if form of a fuzzy model, where several rules fire and each path is lit by its strength.
class FuzzyWhatIf extends WhatIf {
  static FAINTEST = 0.005;

  static degree(value) {
    return value > 0 && value < FuzzyWhatIf.FAINTEST ? "<0.01" : value.toFixed(2);
  }

  // Each node's degree: the strength of the rules below it, joined as the model joins them.
  passed(ends) {
    const degrees = new Map();
    for (const [end, strength] of ends.filter(([, strength], place) => !place || strength >= FuzzyWhatIf.FAINTEST)) {
      for (const node of this.path(end)) {
        const soFar = degrees.get(node) ?? 0;
        degrees.set(node, this.words.adds_up ? Math.min(1, soFar + strength) : Math.max(soFar, strength));
      }
    }
    return degrees;
  }

  reasons(ends, { conditions }) {
    const { element } = WhatIf;
    const { degree } = FuzzyWhatIf;
    if (!ends.length) return [element("p", "problem", `No rule fires, so this is the fallback: ${this.words.fallback}.`)];
    const parts = ends.slice(0, WhatIf.MOST_ENDS).flatMap(([end, strength]) => {
      const rule = this.words.nodes[end];
      const items = rule.conditions.map((at) => {
        const [column, text] = this.words.conditions[at];
        const value = this.entered.get(column);
        const here = text.endsWith(` is ${value}`) ? "" : ` at ${value}`;
        return element("li", "", text, element("small", "", `(${degree(conditions[at])}${here})`));
      });
      const heading = `Rule ${rule.rule} fires at ${degree(strength)}, and says ${rule.answer}`;
      const spread = rule.spread ? [element("p", "note", `It gives ${rule.spread}.`)] : [];
      return [element("p", "because", heading), element("ul", "", ...items), ...spread];
    });
    const weaker = ends.slice(WhatIf.MOST_ENDS);
    if (!weaker.length) return parts;
    const count = weaker.length === 1 ? "1 more rule fires" : `${weaker.length} more rules fire`;
    return [...parts, element("p", "because", `${count}, at up to ${degree(weaker[0][1])}`)];
  }
}
