import type { Wire } from "../api/types";
import { Scroller } from "../ui/Scroller";
import { Visible } from "./Visible";

/** A server's words, set apart so that they can't pass for ours. */
export const Quote = ({ quote }: { quote: Wire["Quote"] }) => (
  <figure className="mt-2 border-l-2 border-edge pl-3 text-[0.8125rem]">
    <figcaption className="text-muted">In the words of {quote.from}</figcaption>
    <Scroller label={`The words of ${quote.from}`} className="max-h-32">
      <blockquote className="wrap-anywhere whitespace-pre-wrap">
        <Visible text={quote.text} />
      </blockquote>
    </Scroller>
  </figure>
);
