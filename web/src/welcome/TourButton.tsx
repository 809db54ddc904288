import { Compass } from "lucide-react";
import { Button } from "../ui/Button";
import { useTour } from "./tour";

export function TourButton({ look }: { look?: "quiet" }) {
  const tour = useTour();
  return (
    <Button look={look} icon={Compass} busy={tour.isPending} onClick={() => tour.mutate()}>
      Take the tour
    </Button>
  );
}
