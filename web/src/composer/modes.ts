import { Eye, Hand, ShieldOff, Zap } from "lucide-react";
import type { Delivery, Mode } from "../api/types";
import type { Choice } from "../ui/Menu";

export const modes: Choice<Mode>[] = [
  { value: "plan", name: "Plan", icon: Eye, about: "Reads and proposes a plan. Changes nothing." },
  { value: "ask", name: "Ask", icon: Hand, about: "Asks before every change." },
  { value: "auto", name: "Auto", icon: Zap, about: "Works freely in its own workspace. Asks for the rest." },
  {
    value: "allow",
    name: "Allow all",
    icon: ShieldOff,
    about: "Never asks, even to change your files or use a connected app.",
  },
];

export const deliveries: Choice<Delivery>[] = [
  { value: "queue", name: "Queue", about: "The message waits, and becomes the next turn." },
  { value: "steer", name: "Steer", about: "The message joins this turn, before the model's next step." },
];
