import { api } from "../api/client";
import { useList } from "../api/queries";

export const inSchedule = (schedule: string) => ({ params: { path: { schedule } } });

export const useSchedules = () => useList("schedules", () => api.GET("/api/v1/schedules"));

export const useRuns = (id: string) =>
  useList(`runs of ${id}`, () => api.GET("/api/v1/schedules/{schedule}/runs", inSchedule(id)));
