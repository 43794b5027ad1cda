import type { Route } from "@playwright/test";
import {
  button,
  call,
  choose,
  composer,
  dialog,
  expect,
  expectAccessible,
  field,
  ok,
  pathOf,
  pixel,
  region,
  say,
  sessionOf,
  sidebarTask,
  taskStatus,
  test,
  transcript,
} from "./support";

test("each session has its own transcript and draft, which survive a reload and reach another browser", async ({
  page,
  api,
  repository,
  openViewer,
}) => {
  const task = await api.runTask(repository, "SAY: In the first.");
  await page.goto(pathOf(task));
  const saved = page.waitForResponse((response) => response.request().method() === "PUT");
  await composer(page).fill("An unsent thought");
  await saved;

  await button(page, "New session").click();
  await field(dialog(page), "Name").fill("Second opinion");
  await expectAccessible(page);
  await button(dialog(page), "Add session").click();
  await expect(page.getByText("Nothing said yet")).toBeVisible();
  await say(page, [
    call("update_plan", {
      steps: [
        { text: "Look", status: "completed" },
        { text: "Judge", status: "in_progress" },
      ],
    }),
    "THINK: Hmm.",
    "SAY: In the second.",
  ]);
  await expect(transcript(page)).toContainText("Turn 1");
  await composer(page).fill("Not yet saved");
  await page.reload();
  await expect(composer(page)).toHaveValue("Not yet saved");
  await expect(region(page, "Plan")).toContainText("1 of 2 doneJudge");
  await expect(transcript(page)).not.toContainText("In the first.");

  await choose(page, "Session actions", "Rename");
  await field(dialog(page), "Name").fill("Renamed");
  await page.keyboard.press("Enter");
  await choose(page, "Session actions", "Close the session");
  await expect(button(page, "Closed Renamed")).toBeVisible();
  await expect(page.getByText("This session is closed.")).toBeVisible();

  const elsewhere = (await openViewer("Laptop", "member")).page;
  await elsewhere.goto(pathOf(task));
  await expect(composer(elsewhere)).toHaveValue("An unsent thought");
});

test("a pasted image goes with the message, and one that is too large is refused", async ({ page, api, repository }) => {
  await page.goto(pathOf(await api.runTask(repository, "SAY: Show me.")));
  await composer(page).evaluate((box, base64) => {
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], "shot.png", { type: "image/png" }));
    clipboardData.items.add(new File([new Uint8Array((10 << 20) + 1)], "film.mp4"));
    box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  }, pixel);
  await expect(page.getByRole("alert")).toContainText("“film.mp4” is not attached: it is over the limit of 10 MiB.");
  await expect(page.getByRole("list", { name: "Attachments" })).toHaveText("shot.png");
  await say(page, "Like this");
  await expect(transcript(page).getByRole("img", { name: "shot.png" })).toHaveJSProperty("naturalWidth", 1);
  await expect(page.getByRole("list", { name: "Attachments" })).toBeHidden();
});

test("files and a message on its way outlast a look elsewhere, and a failure meanwhile is told", async ({
  page,
  api,
  repository,
  guard,
}) => {
  guard.tolerateStatus(409);
  const [task, other] = [await api.runTask(repository, "Home"), await api.runTask(repository, "Elsewhere")];
  async function visit({ title }: typeof task) {
    await sidebarTask(page, title).click();
    await expect(transcript(page)).toContainText(title);
  }
  async function sendSlowly() {
    const caught = new Promise<Route>((resolve) => page.route("**/messages", resolve, { times: 1 }));
    await composer(page).press("Enter");
    return caught;
  }
  await page.goto(pathOf(task));
  await page.locator("input[type=file]").setInputFiles({ name: "notes.txt", mimeType: "text/plain", buffer: Buffer.from("notes") });
  await composer(page).fill("Read these");
  const refused = await sendSlowly();
  await visit(other);
  await expect(page.getByRole("list", { name: "Attachments" })).toBeHidden();
  await refused.fulfill({ status: 409, json: { code: "conflict", detail: "Not now." } });
  await expect(page.getByRole("alert")).toContainText("Your message was not sent, and is still in its field. Not now.");

  await visit(task);
  await expect(page.getByRole("list", { name: "Attachments" })).toHaveText("notes.txt");
  const slow = await sendSlowly();
  await visit(other);
  await visit(task);
  await expect(button(page, "Send")).toHaveAttribute("aria-disabled", "true");
  await visit(other);
  await slow.continue();
  const params = { path: { session: sessionOf(task) } };
  await expect.poll(async () => (await ok(api.http.GET("/v1/sessions/{session}/draft", { params }))).text).toBe("");
  await visit(task);
  await expect(transcript(page).getByRole("link", { name: "notes.txt" })).toHaveCount(1);
  await expect(page.getByRole("list", { name: "Attachments" })).toBeHidden();
});

test("the transcript stays where the reader has scrolled to, until they send a message", async ({ page, api, repository }) => {
  const task = await api.runTask(repository, ["The start", "more\n".repeat(80)]);
  await page.goto(pathOf(task));
  await expect(transcript(page).getByText("Turn 1")).toBeInViewport();
  await transcript(page).press("Home");
  await expect(transcript(page)).toHaveJSProperty("scrollTop", 0);
  await api.send(task, "STREAM: 20");
  await expect(transcript(page)).toContainText("Turn 2");
  await expect(transcript(page)).toHaveJSProperty("scrollTop", 0);
  await say(page, "Go on");
  await expect(transcript(page).getByText("Turn 3")).toBeInViewport();
});

test("an address with another task's session does not pass it off as this task's", async ({ page, api, repository }) => {
  const [task, other] = [await api.runTask(repository, "Home"), await api.runTask(repository, "Elsewhere")];
  await page.goto(pathOf(task, sessionOf(other)));
  await expect(page.getByText("This session belongs to another task")).toBeVisible();
  await expect(composer(page)).toBeHidden();
  await page.getByRole("link", { name: "Go to its task" }).click();
  await expect(page.getByRole("heading", { name: "Elsewhere" })).toBeVisible();
});

test("the caret goes to the message after an answer, after Send, and by its key from a diff", async ({ page, api, repository }) => {
  await page.goto(pathOf(await api.createTask(repository, call("ask_user", { question: "Which?", choices: ["Teal", "Plum"] }))));
  await button(page, "Plum").press("Enter");
  await expect(composer(page)).toBeFocused();
  await expect(taskStatus(page)).toHaveText("Ready");
  await page.keyboard.type("Thanks");
  await button(page, "Send").press("Enter");
  await expect(composer(page)).toBeFocused();
  await page.keyboard.press("Escape");
  await page.keyboard.press("d");
  await expect(transcript(page)).toBeHidden();
  await page.keyboard.press("m");
  await expect(composer(page)).toBeFocused();
});

test("a task is rewound, the rewind undone, and a fork starts from a turn", async ({ page, api, repository }) => {
  const task = await api.runTask(repository, ["Count", "RUN: touch one"]);
  await api.send(task, "RUN: touch two");
  await api.settle(task);
  await page.goto(pathOf(task));
  const files = region(page, "Changed files").getByRole("button");

  await button(page, "Rewind to turn 1").click();
  await button(dialog(page), "Rewind").click();
  await expect(files).toHaveText([/one/]);
  await expect(transcript(page)).toContainText("Turn 2 · undone by a rewind");
  await expect(taskStatus(page)).toHaveText("Ready");
  await button(page, "Undo").click();
  await expect(files).toHaveText([/one/, /two/]);

  await button(page, "Fork from turn 1").click();
  await field(dialog(page), "First message (optional)").fill("Another way\nRUN: touch three");
  await button(dialog(page), "Fork").click();
  await expect(page.getByRole("heading", { name: "Another way" })).toBeVisible();
  await expect(files).toHaveText([/one/, /three/]);
});

test("the menu offers to undo a rewind only once there has been one", async ({ page, api, repository }) => {
  const task = await api.runTask(repository, "RUN: touch one");
  await api.send(task, "RUN: touch two");
  await api.settle(task);
  await page.goto(pathOf(task));
  const files = region(page, "Changed files").getByRole("button");
  await button(page, "Task actions").click();
  await expect(page.getByRole("menuitem", { name: "Undo the last rewind" })).toBeDisabled();
  await page.keyboard.press("Escape");

  await button(page, "Rewind to turn 1").click();
  await button(dialog(page), "Rewind").click();
  await expect(files).toHaveText([/one/]);
  await expect(taskStatus(page)).toHaveText("Ready");
  await choose(page, "Task actions", "Undo the last rewind");
  await expect(files).toHaveText([/one/, /two/]);
});

test("Ask answers beside a running turn, which does not hear it", async ({ page, api, model, repository }) => {
  const hold = model.hold();
  await page.goto(pathOf(await api.createTask(repository, hold.line)));
  await expect(transcript(page)).toContainText("Thinking…");
  await page.keyboard.press("a");
  await expect(field(page, "Question")).toBeFocused();
  await page.keyboard.type("SAY: It is still thinking.\n");
  await expect(page.getByRole("log", { name: "Questions and answers" }).getByText("It is still thinking.", { exact: true })).toBeVisible();
  await expect(transcript(page)).not.toContainText("still thinking");
  await expectAccessible(page);
  await hold.release();
});

test("in a narrow window too, the keyboard gets to the terminal and out of it", async ({ page, api, repository }) => {
  await page.setViewportSize({ width: 900, height: 700 });
  await page.goto(`${pathOf(await api.runTask(repository, "SAY: Ready."))}&pane=terminal`);
  await button(page, "Open a terminal").click();
  await expect(field(page, "Terminal input")).toBeFocused();
  await page.keyboard.press("Control+`");
  await expect(composer(page)).toBeVisible();
  await page.keyboard.press("Control+`");
  await expect(field(page, "Terminal input")).toBeAttached();
});

test("a terminal outlives a reload and a dropped connection, and a port gets a preview", async ({
  page,
  api,
  repository,
  network,
  guard,
  context,
}) => {
  await page.goto(network.url + pathOf(await api.runTask(repository, "SAY: Ready.")));
  await button(page, "New terminal").click();
  const screen = page.locator("[data-terminal=attached] .xterm-rows");
  await expect(screen).toContainText("$");
  await page.keyboard.type("kept=$((6*7)); echo first $kept\n");
  await expect(screen).toContainText("first 42");
  await expectAccessible(page);

  await page.reload();
  await expect(screen).toContainText("first 42");
  network.cut();
  await expect(page.getByText("takes no keys")).toBeVisible();
  network.restore();
  await screen.click({ force: true });
  await page.keyboard.type(
    "echo second $kept; echo '<title>Previewed</title>' > index.html; python3 -m http.server 8123 --bind 127.0.0.1\n",
  );
  await expect(screen).toContainText("second 42");
  await expect(screen.getByText("first 42")).toHaveCount(1);

  guard.tolerate(/localhost/);
  const opened = context.waitForEvent("page");
  await button(page, "Preview :8123").click();
  await expect(await opened).toHaveTitle("Previewed");
});
