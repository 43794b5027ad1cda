import {
  button,
  call,
  choose,
  composer,
  expect,
  expectAccessible,
  field,
  ok,
  pathOf,
  region,
  say,
  sessionOf,
  sidebarTask,
  taskStatus,
  test,
  transcript,
} from "./support";

test("two people watch and steer one task, and a viewer only watches", async ({ page, api, model, repository, openViewer }) => {
  const hold = model.hold();
  const task = await api.createTask(repository, ["Work together", hold.line, "RUN: true"]);
  const [other, viewer] = [(await openViewer("Reviewer", "member")).page, (await openViewer("Onlooker", "viewer")).page];
  for (const one of [page, other, viewer]) await one.goto(pathOf(task));
  for (const one of [page, other, viewer]) await expect(transcript(one)).toContainText("Thinking…");

  await say(other, "Never mind this");
  await expect(composer(other)).toBeEmpty();
  await say(other, "SAY: Afterwards.", "Alt+Enter");
  const queue = page.getByRole("list", { name: "Queued messages" }).getByRole("listitem");
  await expect(queue).toHaveText([/Next step.*Never mind this.*Reviewer/, /After this turn.*Afterwards/]);
  await expectAccessible(page);
  await button(queue.first(), "Withdraw the message").click();
  await expect(other.getByText("Never mind this")).toBeHidden();

  await hold.release();
  for (const one of [page, other, viewer]) {
    await expect(transcript(one)).toContainText(/Owner.*Work together.*Turn 1.*Reviewer.*SAY: Afterwards.*Turn 2/s);
    await expect(transcript(one)).not.toContainText("Never mind");
  }
  await expect(viewer.getByText("Sending to it takes the role member")).toBeVisible();
  await expect(viewer.getByRole("button", { name: /Publish|Rewind|New terminal|New session/ })).toHaveCount(0);
});

test("Stop ends a turn, and a message can interrupt a command", async ({ page, api, model, repository }) => {
  const hold = model.hold();
  await page.goto(pathOf(await api.createTask(repository, hold.line)));
  await expect(transcript(page)).toContainText("Thinking…");
  await button(page, "Stop").click();
  await expect(transcript(page)).toContainText(/cut off.*Turn 1 · stopped/s);

  await say(page, "RUN: sleep 600");
  await expect(button(page, "Run sleep 600")).toBeVisible();
  await composer(page).fill("SAY: Interrupted.");
  await choose(page, "When to send", "Interrupt and send now");
  await expect(transcript(page).getByText("Interrupted.", { exact: true })).toBeVisible();
});

test("a dropped connection shows, resumes by sequence, and loses and repeats nothing", async ({ page, api, repository, network }) => {
  const task = await api.runTask(repository, "SAY: Before.");
  const resumed: unknown[] = [];
  let snapshots = 0;
  page.on("websocket", (socket) => {
    const topic = `session:${sessionOf(task)}`;
    socket.on("framesent", ({ payload }) => String(payload).includes(topic) && resumed.push(JSON.parse(String(payload)).after));
    socket.on("framereceived", ({ payload }) => {
      const events: { topic: string; type: string }[] = JSON.parse(String(payload));
      snapshots += events.filter((event) => event.topic === topic && event.type === "snapshot").length;
    });
  });
  await page.goto(network.url + pathOf(task));
  await say(page, "STREAM: 150 20ms");
  await expect(transcript(page)).toContainText("[3]");

  network.cut();
  await expect(page.getByText("Offline.")).toBeVisible();
  await say(page, "SAY: Typed meanwhile.");
  await expect(page.getByRole("alert")).toContainText("cannot be reached");
  await expect(composer(page)).toHaveValue("SAY: Typed meanwhile.");
  await expectAccessible(page);
  await api.settle(task);
  network.restore();
  await expect(page.getByText("Offline.")).toBeHidden();
  await expect(transcript(page).getByText("[150]")).toHaveText(Array.from({ length: 150 }, (_, n) => `[${n + 1}]`).join(" "));

  await composer(page).press("Enter");
  await expect(transcript(page).getByText("Typed meanwhile.", { exact: true })).toHaveCount(1);
  expect(snapshots).toBe(1);
  expect(resumed.slice(0, 2)).toEqual([undefined, expect.any(Number)]);
});

test("a message whose answer is lost is sent once", async ({ page, api, repository, guard }) => {
  guard.tolerateLostConnections();
  const task = await api.runTask(repository, "SAY: Before.");
  await page.goto(pathOf(task));
  await page.route("**/messages", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await say(page, "Only once");
  await expect(composer(page)).toBeEmpty();
  await api.settle(task);
  const { events } = await ok(api.http.GET("/v1/sessions/{session}/events", { params: { path: { session: sessionOf(task) } } }));
  expect(events.filter(({ type }) => type === "message.user")).toHaveLength(2);
});

test("a page whose scripts an upgrade has taken away goes on working, and offers to reload", async ({ page, api, repository, guard }) => {
  guard.tolerateStatus(404);
  const edit = call("edit_file", { path: "README.md", old_string: "App", new_string: "Application" });
  await page.goto(pathOf(await api.runTask(repository, edit)));
  await expect(transcript(page)).toContainText("Turn 1");
  await page.route("**/assets/*.js", (route) => route.fulfill({ status: 404 }));
  await button(page, "Edit README.md").click();
  await say(page, "Still here");
  await expect(transcript(page)).toContainText(/\+ Application.*Turn 2/s);

  await button(page, "Changes of turn 1").click();
  await expect(page.getByText("This part could not be loaded")).toBeVisible();
  await page.unrouteAll();
  await button(page, "Reload").click();
  await expect(region(page, "Diff")).toContainText("Application");
});

test("a question outlives a killed server, and is answered under Needs you", async ({ page, api, repository, server }) => {
  await page.goto(`/organizations/${repository.organizationId}`);
  const task = await api.createTask(repository, [
    "Pick a colour",
    call("ask_user", { question: "Which *one*?", choices: ["Teal", "Plum"] }),
  ]);
  await expect(region(page, "Question")).toContainText("Which one?");
  await expect(page).toHaveTitle("(1) Needs you · Foundry");
  await expectAccessible(page);

  await server.kill();
  await expect(page.getByText("Offline.")).toBeVisible();
  await server.start();
  await expect(page.getByText("Offline.")).toBeHidden();
  await button(page, "Plum").click();
  await expect(page.getByRole("heading", { name: "Finished" })).toBeVisible();
  await expect(sidebarTask(page, task.title).getByRole("img", { name: "Unread" })).toBeVisible();

  await sidebarTask(page, task.title).click();
  await expect(transcript(page)).toContainText("Owner: Plum");
  await expect(sidebarTask(page, task.title).getByRole("img", { name: "Unread" })).toBeHidden();
  await choose(page, "Session actions", "Mark as unread");
  await button(page, "Mark as read").click();
  await expect(page.getByText("Nothing needs you")).toBeVisible();
});

test("an approval shows its whole command, and is allowed or denied with a reason", async ({ page, api, repository }) => {
  const commands = ["echo one > one.txt", "echo two > two.txt #\u202e"];
  const prompt = ["Two commands", ...commands.map((command) => call("shell", { command }))];
  await page.goto(pathOf(await api.createTask(repository, prompt, { permissions: "read-write" })));
  await expect(taskStatus(page)).toHaveText("Waiting for you");
  await expectAccessible(page);
  await button(page, "Allow once").click();
  await expect(region(page, "Approval")).toContainText("two.txt #\\u{202e}");
  await field(page, "Reason to deny").fill("yes");
  await button(page, "Deny with this").click();
  await expect(transcript(page)).toContainText(/Owner allowed echo one.*Owner denied echo two.*Turn 1/s);
  await expect(region(page, "Changed files").getByRole("button")).toHaveText([/one\.txt/]);
});

test("Enter in an approval's empty field denies nothing", async ({ page, api, repository }) => {
  await page.goto(pathOf(await api.createTask(repository, call("shell", { command: "touch one" }), { permissions: "read-write" })));
  const answers: string[] = [];
  page.on("request", (request) => request.url().endsWith("/answer") && answers.push(request.url()));
  await field(page, "Reason to deny").press("Enter");
  await button(page, "Allow once").click();
  await expect(transcript(page)).toContainText("Owner allowed touch one");
  expect(answers).toHaveLength(1);
});

test("a task that comes to need the user raises a notification, if they want that", async ({ page, context, api, repository }) => {
  await context.grantPermissions(["notifications"]);
  const raised: string[] = [];
  await page.exposeFunction("raised", (text: string) => raised.push(text));
  // A browser with no screen shows no notification, and always has the focus.
  await page.addInitScript(`document.hasFocus = () => false;
    Notification = class { static permission = "granted"; static requestPermission = async () => "granted";
      constructor(title, { body }) { raised(title + ": " + body) } }`);
  await api.runTask(repository, "Earlier");
  await page.goto(`/organizations/${repository.organizationId}/settings/preferences`);
  await expect(page).toHaveTitle(/^\(1\)/);
  await page.getByRole("checkbox", { name: "Tell me" }).check();
  await api.runTask(repository, ["Later", call("ask_user", { question: "Which?" })]);
  await expect.poll(() => raised).toEqual(["Later: The agent is waiting for you."]);
});
