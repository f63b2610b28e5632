export { openQueue, type Queue, type QueueSettings, type Topic } from "./queue.ts";
