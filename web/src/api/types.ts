import type { components } from "./schema";

/** The wire's types, which are generated from the Go ones. */
export type Wire = components["schemas"];

export type Call = Wire["Call"];
export type Card = Wire["Card"];
export type Chat = Wire["Chat"];
export type Decision = Wire["Decision"];
export type Folder = Wire["Folder"];
export type Item = Wire["Item"];
export type Mode = Chat["mode"];
export type Update = Wire["Update"];
export type Delivery = NonNullable<Wire["NewMessage"]["delivery"]>;
