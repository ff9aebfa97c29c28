import { baseline, type Row, speedup } from "./rows.ts";
import { label, ratioText } from "./tables.ts";

const [WIDTH, LEFT, RIGHT, TOP, ROW] = [1050, 560, 980, 56, 34];
const [WIN, LOSS, GREY] = ["#1a7f64", "#c2410c", "#57606a"];

const xml = (text: string): string => text.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);

const text = (x: number, y: number, anchor: string, content: string, fill = "#1f2328"): string =>
  `<text x="${x}" y="${y}" text-anchor="${anchor}" fill="${fill}">${xml(content)}</text>`;

/** One bar for each ratio. The scale is logarithmic, so a loss is as long as a win by the same factor. */
export function chart(rows: readonly Row[]): string {
  const bars = rows.flatMap((row) => {
    const ratio = speedup(row);
    return ratio ? [{ row, power: Math.log2(ratio) }] : [];
  });
  const powers = bars.map(({ power }) => power);
  const [low, high] = [Math.floor(Math.min(-1, ...powers)), Math.ceil(Math.max(1, ...powers))];
  const x = (power: number): number => Math.round(LEFT + ((power - low) / (high - low)) * (RIGHT - LEFT));
  const bottom = TOP + bars.length * ROW;

  const grid = Array.from({ length: high - low + 1 }, (_, index) => low + index).flatMap((power) => [
    `<path d="M${x(power)} ${TOP - 4}V${bottom}" stroke="${power === 0 ? GREY : "#d8dee4"}"/>`,
    text(x(power), TOP - 10, "middle", power < 0 ? `1/${2 ** -power}` : `${2 ** power}x`, GREY),
  ]);
  const drawn = bars.flatMap(({ row, power }, index) => {
    const [y, from, to] = [TOP + index * ROW, x(Math.min(0, power)), x(Math.max(0, power))];
    return [
      text(LEFT - 12, y + 13, "end", label(row)),
      text(LEFT - 12, y + 27, "end", `against ${baseline(row)?.name}`, GREY),
      `<rect x="${from}" y="${y + 7}" width="${to - from}" height="18" fill="${power < 0 ? LOSS : WIN}"/>`,
      text(to + 6, y + 20, "start", ratioText(row)),
    ];
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${bottom + 12}" font-family="sans-serif" font-size="12">`,
    "<title>The baseline's time over Grantwise's</title>",
    '<rect width="100%" height="100%" fill="#fff"/>',
    text(
      (LEFT + RIGHT) / 2,
      22,
      "middle",
      "The baseline's time over Grantwise's: right of 1x, Grantwise is faster",
    ),
    ...grid,
    ...drawn,
    "</svg>\n",
  ].join("\n");
}
