import type { SubscriptionRequest } from "../api/schema.gen";
import type { LiveEvent } from "./events";

export type LinkStatus = "connecting" | "online" | "offline";

/** The part of a WebSocket that a link uses. */
export type Socket = Pick<WebSocket, "send" | "close" | "onopen" | "onclose" | "onmessage">;

interface LinkListener {
  status(status: LinkStatus): void;
  events(events: LiveEvent[]): void;
}

const quietMs = 20_000;
const answerMs = 8_000;

export const retryPause = (failures: number) => Math.min(250 * 2 ** failures, 8_000) * (0.5 + Math.random() / 2);

export const socketUrl = (path: string) => location.origin.replace(/^http/, "ws") + path;

/** One websocket that is kept open: it finds out when the other end has gone silent, and connects again with backoff. */
export class Link {
  status: LinkStatus = "connecting";
  private socket?: Socket;
  private failures = 0;
  private timer?: ReturnType<typeof setTimeout>;

  constructor(
    private readonly dial: () => Socket,
    private readonly listener: LinkListener,
  ) {}

  /** Connects now if there is no socket, and tests the one that there is. */
  check() {
    if (!this.socket) this.connect();
    else if (this.status === "online") this.ping();
  }

  /** While it is not online the request is dropped, since whoever listens asks anew on connecting. */
  send(request: SubscriptionRequest) {
    if (this.status === "online") this.socket?.send(JSON.stringify(request));
  }

  /** Gives the socket up, and connects again. */
  drop() {
    this.close();
    this.after(retryPause(this.failures++), () => this.connect());
    this.become("offline");
  }

  close() {
    clearTimeout(this.timer);
    if (this.socket) {
      this.socket.onopen = this.socket.onclose = this.socket.onmessage = null;
      this.socket.close();
    }
    this.socket = undefined;
    this.status = "connecting";
  }

  private connect() {
    const socket = this.dial();
    this.socket = socket;
    this.after(answerMs, () => this.drop());
    socket.onopen = () => {
      this.become("online");
      this.ping();
    };
    socket.onclose = () => this.drop();
    socket.onmessage = ({ data }: MessageEvent<string>) => {
      const events: LiveEvent[] = JSON.parse(data);
      // A server that takes a connection only to refuse it must not reset the backoff.
      if (events.some((event) => event.type === "pong")) this.failures = 0;
      this.after(quietMs, () => this.ping());
      this.listener.events(events);
    };
  }

  private ping() {
    this.send({ op: "ping" });
    this.after(answerMs, () => this.drop());
  }

  private after(ms: number, run: () => void) {
    clearTimeout(this.timer);
    this.timer = setTimeout(run, ms);
  }

  private become(status: LinkStatus) {
    this.status = status;
    this.listener.status(status);
  }
}
