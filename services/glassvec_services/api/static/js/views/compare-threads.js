// Curves from the chosen dimension's bars to the words that gave it most. They lie under the text.

import { fill, svg } from "../dom.js";

const THREADS = 5;
const GUTTER = 66; // Pixels from a bar to the text, within which a thread bends.
const RULE = 0.7; // From the middle of a mark to its lower edge, in ems.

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
    fill(
      canvas,
      [
        ["first", row.left, "right"],
        ["second", row.right, "left"],
      ].map(([side, x, edge]) =>
        strongest(stage.querySelectorAll(`.article.${side} mark`), x, y, edge).map(({ end, level, strength }) => {
          const bend = x + Math.sign(end - x) * Math.min(Math.abs(end - x), GUTTER);
          const middle = (x + bend) / 2;
          const d = `M${point(x, y)}C${point(middle, y)} ${point(middle, level)} ${point(bend, level)}`;
          return [
            // Under other words it is dotted, so that it does not seem to underline them.
            svg("path", { class: side, d, "--strength": strength }),
            svg("path", {
              class: `leader ${side}`,
              d: `M${point(bend, level)}L${point(end, level)}`,
              "--strength": strength,
            }),
          ];
        }),
      ),
    );
  }

  const resized = new ResizeObserver(draw);
  resized.observe(stage);
  signal.addEventListener("abort", () => resized.disconnect());
  addEventListener("scroll", draw, { capture: true, passive: true, signal });
  return draw;
}

/** For each of the strongest words, the place that needs the shortest thread. Running under text counts double. */
function strongest(marks, x, y, edge) {
  const places = [...marks].flatMap((mark) =>
    [...mark.getClientRects()].map((box) => ({
      word: mark.dataset.word,
      strength: Number(mark.style.getPropertyValue("--strength")),
      end: box[edge],
      level: box.top + box.height / 2 + RULE * parseFloat(getComputedStyle(mark).fontSize) - 1,
    })),
  );
  const length = ({ end, level }) => 2 * Math.abs(end - x) + Math.abs(level - y);
  places.sort((a, b) => b.strength - a.strength || length(a) - length(b));
  return [...Map.groupBy(places, ({ word }) => word).values()].slice(0, THREADS).map(([nearest]) => nearest);
}
