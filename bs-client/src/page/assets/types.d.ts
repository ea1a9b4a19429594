// What the server sends, and what the modules pass to each other.

type Point = [number, number];
type Place = [number, number, number];
/** Each drawn body's displacement in turn, with one number for each axis. */
type Displacements = Float32Array;

interface Message {
  place: string | null;
  /** The line of the model that `place` points to. */
  excerpt: string | null;
  cause: string;
  cure: string;
  isWarning: boolean;
}

/** The signs with which a spring is drawn. */
interface Parts {
  elastic: "coil" | "contact" | "damper" | "inerter" | null;
  dashpot: boolean;
}

/** A link's ends count the drawn bodies first, and then any walls or periodic images. */
interface SketchBase {
  dimensions: number;
  names: string[];
  supports: ("free" | "roller" | "fixed" | "moved")[];
  links: Point[];
  /** These two are empty if the links are many. A link that is no spring has no parts. */
  linkNames: string[];
  parts: (Parts | null)[];
  notes: string[];
}

interface DiagramSketch extends SketchBase {
  kind: "diagram";
  squares: Point[];
  lanes: number[];
  masses: number[];
  /** The ways in which a force on each body may point: none, one, or both. */
  pushes: number[][];
  /** For each link, the bodies whose displacements make up its stretch, with their weights. */
  terms: Point[][];
}

/** Its bodies are in order from the ground, which comes after them. */
interface BuildingSketch extends SketchBase {
  kind: "building";
  masses: number[];
}

interface ProfileSketch extends SketchBase {
  kind: "profile";
  label: string;
  places: number[];
  strands: { name: string; bodies: number[] }[];
}

type Obstacle = { point: Place; normal: Place } | { centre: Place; radius: number };

interface NetSketch extends SketchBase {
  kind: "net";
  rest: Place[];
  images: number[];
  faces: Place[];
  upright: Place | null;
  isMembrane: boolean;
  isCrowded: boolean;
  canBreak: boolean;
  obstacles: Obstacle[];
  landmarks: Place[];
  periods: Place[];
  size: number;
  spacing: number;
}

type Sketch = DiagramSketch | BuildingSketch | ProfileSketch | NetSketch;

interface Parameter {
  name: string;
  /** Null if it is text. */
  value: number | null;
  /** Before any slider was moved. */
  initial: number | null;
  text: string;
  isWhole: boolean;
}

interface Scene {
  id: number;
  /** Equal for scenes that differ only in their parameters. */
  opening: number;
  title: string;
  summary: string;
  bodies: number;
  springs: number;
  stop: number | null;
  parameters: Parameter[];
  inputs: string[];
  /** Some of the table's columns, to suggest. */
  columns: string[];
  sketch: Sketch;
}

interface Plotted {
  name: string;
  kind: string;
  colour: number;
}

interface State {
  phase: "empty" | "loading" | "playing" | "paused" | "finished" | "failed";
  /** False if the command line drives the run. */
  canSteer: boolean;
  /** The name of the file that the command was given. */
  file: string | null;
  scene: number | null;
  /** Counts the starts from t = 0. */
  take: number;
  /** The model's time in a second; null for as fast as it goes. */
  speed: number | null;
  usualSpeed: number;
  isTouched: boolean;
  /** In a run with no end, the stretch of time that the plots keep. */
  window: number | null;
  inputs: number[];
  plotted: Plotted[];
  /** In the file or in a parameter. The last good model stays. */
  mistake: Message | null;
  /** Whether the mistake is a slider's value, and not the file's. */
  isSliderAtFault: boolean;
  failure: Message | null;
  /** The latest request that could not be met, with its number. */
  refusal: [number, Message] | null;
  notes: Message[];
}

interface Frame {
  scene: number;
  t: number;
  broken: number[];
  u: Displacements;
  /** The block of each drawn body. */
  blocks: Float32Array;
}

interface WorkerRow {
  id: number;
  block: number;
  host: string;
  bodies: number;
  range: string;
}

interface Host {
  name: string;
  slots: number;
  isDraining: boolean;
  /** Steps of one body in a second; 0 until it has been measured. */
  speed: number;
  otherWorkers: number;
}

interface Hosts {
  hosts: Host[];
  workers: WorkerRow[];
  events: { time: number; text: string; isLoss: boolean }[];
  join: { command: string | null; remark: string };
  trouble: Message | null;
}

interface Mode {
  period: number | null;
  omega: number;
  dampingRatio: number | null;
}

type Command =
  | { do: "play" | "pause" | "step" | "restart" | "release" | "reset" }
  | { do: "speed"; value: number | null }
  | { do: "open"; example: string | null }
  | { do: "parameter" | "input"; name: string; value: number }
  | { do: "pull"; body: number; to: number[] }
  | { do: "plot" | "unplot"; name: string }
  | { do: "toggle-body" | "toggle-link"; index: number };

type Colours = Record<
  "paper" | "ink" | "soft" | "faint" | "body" | "rim" | "held" | "sand" | "hot" | "cold",
  string
> & {
  series: string[];
};

/** What a drawing paints on. */
interface Easel {
  pen: CanvasRenderingContext2D;
  width: number;
  height: number;
  colours: Colours;
  /** Follows a changing number smoothly, from one painting to the next. `scale` is its size, unless it is its own. */
  glide(key: string, target: number, scale?: number): number;
}

interface Pose {
  u: Displacements;
  broken: Set<number>;
  /** The colours of the bodies and links that are plotted. */
  bodyMarks: Map<number, string>;
  linkMarks: Map<number, string>;
  /** Each body's colour, when those stand for hosts. */
  tint: ((body: number) => string) | null;
  /** False for a mode, whose size means nothing. */
  hasScale: boolean;
  /** A view that travels with the bodies must stand still while one is pulled. */
  isPulled: boolean;
}

/** Where a painting has put things, in pixels. */
interface Painted {
  /** Three numbers for each body: across, down, and how near it is. */
  spots: Float32Array;
  /** How far from its spot a body is hit. */
  reach: number;
  /** How far sideways, if a body is wider than it is high. */
  halfWidth?: number;
  /** How far from its line a link is hit, if its sign is wide. */
  linkReach?: number;
  /** The line of a link that can be clicked. */
  line(link: number): [Point, Point] | null;
  /** The displacement that moves a body from `u` by so many pixels. */
  shifted(u: number[], across: number, down: number): number[];
  caption: string;
}

interface Drawing {
  /** Makes room for these displacements from now on. */
  include(u: Displacements): void;
  paint(easel: Easel, pose: Pose): Painted;
}
