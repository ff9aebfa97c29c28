import { type Case, type Point, type Target, WORK_NAMES, type Work } from "./case.ts";

export type Mode = "all" | "quick" | "headline";

export interface Filters {
  readonly platform?: readonly string[];
  readonly door?: readonly string[];
  readonly size?: readonly number[];
  readonly delay?: readonly number[];
  readonly shape?: readonly string[];
  readonly work?: readonly string[];
}

/** The works to measure on one stage. */
export interface Job {
  readonly of: Case;
  readonly point: Point;
  readonly works: readonly Work[];
}

type Spot = Point & { readonly work: Work };

const QUICK_SIZE = 100;

const allows = <Value>(filter: readonly Value[] | undefined, value: Value): boolean =>
  filter?.includes(value) ?? true;

const spotOf = (of: Case, { work, size, delayMs, shape }: Target): Spot => ({
  work,
  size,
  delayMs,
  shape: shape ?? of.shapes[0] ?? "",
});

export const keyOf = ({ shape, delayMs, size }: Point): string => `${shape} ${delayMs} ${size}`;

export function targetsAt(of: Case, point: Point, work: Work): Target[] {
  return of.targets.filter((target) => target.work === work && keyOf(spotOf(of, target)) === keyOf(point));
}

function headline(of: Case): Spot[] {
  return of.targets.flatMap((target) => {
    const spot = spotOf(of, target);
    return target.growth ? [{ ...spot, size: spot.size / 10 }, spot] : [spot];
  });
}

/** A size or a delay that is asked for is run even if the case does not list it. */
function grid(of: Case, quick: boolean, filters: Filters): Spot[] {
  const sizes = filters.size ?? (quick ? [Math.min(QUICK_SIZE, Math.max(...of.sizes))] : of.sizes);
  const delays = filters.delay ?? (quick ? [Math.max(...of.delays)] : of.delays);
  const shapes = quick && !filters.shape ? of.shapes.slice(0, 1) : of.shapes;
  const works = quick && !filters.work ? of.works.filter((w) => w === "apply" || w === "plan") : of.works;
  return shapes.flatMap((shape) =>
    delays.flatMap((delayMs) =>
      sizes.flatMap((size) => works.map((work) => ({ shape, delayMs, size, work }))),
    ),
  );
}

/** Smaller sizes come first, so that growth can be judged as the rows arrive. */
export function select(cases: readonly Case[], mode: Mode, filters: Filters): Job[] {
  return cases
    .filter(({ platform, door }) => allows(filters.platform, platform) && allows(filters.door, door))
    .flatMap((of) => {
      const spots = (mode === "headline" ? headline(of) : grid(of, mode === "quick", filters))
        .filter(({ size, delayMs }) => allows(filters.size, size) && allows(filters.delay, delayMs))
        .filter(({ shape, work }) => allows(filters.shape, shape) && allows(filters.work, work))
        .sort((a, b) => a.size - b.size);
      const points = new Map(spots.map(({ work, ...point }) => [keyOf(point), point]));
      return [...points].map(([key, point]) => ({
        of,
        point,
        works: WORK_NAMES.filter((work) => spots.some((spot) => spot.work === work && keyOf(spot) === key)),
      }));
    });
}
