// Curves from the chosen dimension's bars to the words that gave it most. They lie under the text.

import { fill, svg } from "../dom.js";

const THREADS = 6;

/** Returns the function that draws them again. */
export function threads(stage, bars, signal) {
  const canvas = svg("svg", { class: "threads", "aria-hidden": "true" });
  stage.prepend(canvas);

  function draw() {
    const row = bars.querySelector("label:has(:checked)")?.getBoundingClientRect();
    const [frame, origin] = [bars.getBoundingClientRect(), canvas.getBoundingClientRect()];
    const y = row && row.top + row.height / 2;
    if (!(y > frame.top && y < frame.bottom && origin.width)) return fill(canvas);
    const point = (left, top) => `${left - origin.left} ${top - origin.top}`;
    fill(canvas, [["first", row.left, "right"], ["second", row.right, "left"]].map(([side, x, edge]) =>
      strongest(stage.querySelectorAll(`.article.${side} mark`), y).map(({ box, strength }) => {
        const [end, level] = [box[edge], box.bottom + 1];
        const bend = x + Math.sign(end - x) * Math.min(Math.abs(end - x), 72);
        const middle = (x + bend) / 2;
        const d = `M${point(x, y)}C${point(middle, y)} ${point(middle, level)} ${point(bend, level)}L${point(end, level)}`;
        return svg("path", { class: side, d, "--strength": strength });
      })));
  }

  const resized = new ResizeObserver(draw);
  resized.observe(stage);
  signal.addEventListener("abort", () => resized.disconnect());
  addEventListener("scroll", draw, { capture: true, passive: true, signal });
  return draw;
}

/** For each of the strongest words, its place that is nearest the height `y`. */
function strongest(marks, y) {
  const places = [...marks].map((mark) => ({
    word: mark.dataset.word,
    strength: Number(mark.style.getPropertyValue("--strength")),
    box: mark.getClientRects()[0],
  })).filter(({ box }) => box);
  places.sort((a, b) => b.strength - a.strength || Math.abs(a.box.top - y) - Math.abs(b.box.top - y));
  return [...Map.groupBy(places, ({ word }) => word).values()].slice(0, THREADS).map(([nearest]) => nearest);
}
