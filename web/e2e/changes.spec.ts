import {
  button,
  choose,
  dialog,
  expect,
  expectAccessible,
  field,
  fileCard,
  ok,
  pathOf,
  pixel,
  pixels,
  region,
  sidebarTask,
  taskStatus,
  test,
  transcript,
} from "./support";

const numbered = Array.from({ length: 40 }, (_, n) => `line ${n + 1} of 40\n`).join("");

test.use({
  files: { "logo.png": Buffer.from(pixel, "base64"), "docs/long.txt": numbered, "old.sh": "echo old\n", "main.go": "package main\n" },
});

test("the diff shows for the task, a turn, or since the review, and its URL survives a reload", async ({ page, api, repository }) => {
  const task = await api.runTask(repository, ["Change things", "RUN: sed -i 's/line 20 /row 20 /' docs/long.txt"]);
  await page.goto(pathOf(task));
  const files = region(page, "Changed files").getByRole("button");
  await files.click();
  const long = fileCard(page, "docs/long.txt");
  await expect(long).toContainText("row 20 of 40");
  await expect(long).not.toContainText("line 2 of 40");
  await button(long, "Show more lines").first().press("Enter");
  await expect(long).toContainText("line 2 of 40");
  await button(page, "Mark reviewed").click();
  await expect(button(page, "Reviewed")).toBeDisabled();

  await api.send(task, "RUN: echo 'func main() {}' >> main.go");
  await expect(files).toHaveText([/long\.txt/, /main\.go/]);
  await api.settle(task);
  const keyword = fileCard(page, "main.go").getByText("func", { exact: true });
  await expect(keyword).toHaveAttribute("style", /#/);
  await field(page, "Which changes").selectOption({ label: "Since your review" });
  await expect(files).toHaveText([/main\.go/]);
  await field(page, "Which changes").selectOption({ label: "Turn 1" });
  await button(page, "Split").click();

  await page.reload();
  await expect(files).toHaveText([/long\.txt/]);
  await expect(long.locator("code[data-deletions]")).toContainText("line 20 of 40");
  await expect(long.locator("code[data-additions]")).toContainText("row 20 of 40");
  await expectAccessible(page);
  await button(page, "Close Turn 1").click();
  await expect(page.getByRole("log")).toBeVisible();
});

test("lines that are unfolded stay so when the agent changes the file again", async ({ page, api, repository }) => {
  const task = await api.runTask(repository, "RUN: sed -i 's/line 20 /row 20 /' docs/long.txt");
  await page.goto(`${pathOf(task)}&diff=all`);
  const long = fileCard(page, "docs/long.txt");
  await button(long, "Show more lines").first().click();
  await expect(long).toContainText("line 2 of 40");
  await api.send(task, "RUN: sed -i 's/line 21 /row 21 /' docs/long.txt");
  await expect(long).toContainText("row 21 of 40");
  await expect(long).toContainText("line 2 of 40");
  await expect(long).not.toContainText("line 39 of 40");
});

test("a comment is written in peace while the agent edits, and then stays with its line", async ({ page, api, repository }) => {
  const task = await api.runTask(repository, "RUN: sed -i 's/line 20 /row 20 /' docs/long.txt");
  await page.goto(`${pathOf(task)}&diff=all`);
  const long = fileCard(page, "docs/long.txt");
  await long.getByText("row 20 of 40").hover();
  await button(long, "Comment on this line").click();
  await expect(field(page, "Comment")).toBeFocused();
  await page.keyboard.type("Why");

  await api.send(task, "RUN: (seq 9; cat docs/long.txt) > /tmp/long; cp /tmp/long docs/long.txt; seq 300 > a.txt");
  await expect(region(page, "Changed files").getByRole("button")).toHaveText([/a\.txt/, /long\.txt.*\+10/]);
  await api.settle(task);
  await page.keyboard.type(" a row?");
  await expect(field(page, "Comment")).toHaveValue("Why a row?");
  await page.keyboard.press("Control+Enter");
  await expect(long.locator("header")).toContainText("+10");
  await expect(long.locator("[slot=annotation-additions-29]").getByText("Why a row?")).toBeInViewport();

  await api.send(task, "RUN: sed -i 's/row 20 /line 20 /' docs/long.txt");
  await expect(long.locator(".comment code")).toHaveText("row 20 of 40");
  await expect(long.getByText("Why a row?")).toBeVisible();
});

test("a comment on a line that has moved is shown and sent with its new number", async ({ page, api, repository }) => {
  const task = await api.runTask(repository, "RUN: sed -i 's/line 20 /row 20 /' docs/long.txt");
  await page.goto(`${pathOf(task)}&diff=all`);
  const long = fileCard(page, "docs/long.txt");
  await long.getByText("row 20 of 40").hover();
  await button(long, "Comment on this line").click();
  await field(page, "Comment").fill("Why a row?");
  await button(long, "Add to review").click();
  await api.send(task, "RUN: sed -i 1,2d docs/long.txt");
  await expect(long.locator(".comment")).toContainText("On line 18 ");
  await api.settle(task);

  await button(long, "Diff of docs/long.txt").click();
  await api.send(task, "RUN: sed -i 1,3d docs/long.txt");
  await expect(long.locator("header")).toContainText("−6");
  await api.settle(task);
  await button(page, "Send 1 comment").click();
  await button(dialog(page), "Send to the agent").click();
  await expect(transcript(page)).toContainText("docs/long.txt, line 15:");
});

test("a review's overall remark is kept until it is sent", async ({ page, api, repository }) => {
  const task = await api.runTask(repository, "RUN: echo 'func main() {}' >> main.go");
  async function review() {
    await page.goto(`${pathOf(task)}&diff=all`);
    await expect(fileCard(page, "main.go")).toContainText("func main");
    await choose(page, "Actions for main.go", "Comment on a line");
    await field(dialog(page), "Comment").fill("Look");
    await button(dialog(page), "Add to review").click();
    await button(page, /^Send \d comment/).click();
  }
  const overall = field(page, "Overall (optional)");
  await review();
  await overall.fill("Nearly there");
  await page.keyboard.press("Escape");
  await review();
  await expect(overall).toHaveValue("Nearly there");
  await button(dialog(page), "Send to the agent").click();
  await expect(transcript(page)).toContainText(/Nearly there.*Turn 2/s);
  await review();
  await expect(overall).toHaveValue("");
});

test("one file takes several comments, also by a drag over lines", async ({ page, api, repository }) => {
  await page.goto(`${pathOf(await api.runTask(repository, "RUN: sed -i 's/line 20 /row 20 /' docs/long.txt"))}&diff=all`);
  const long = fileCard(page, "docs/long.txt");
  for (const [from, to] of [
    [17, 17],
    [21, 23],
  ]) {
    await long.getByText(`line ${from} of 40`).hover();
    await button(long, "Comment on this line").dragTo(long.getByText(`line ${to} of 40`));
    await expect(field(page, "Comment")).toBeFocused();
    await page.keyboard.type("Look");
    await button(long, "Add to review").click();
  }
  await expect(long.locator(".comment")).toHaveText([/On line 17 /, /On lines 21–23 /]);
});

test("a task that finishes while its diff is in front is not unread", async ({ page, api, model, repository }) => {
  const hold = model.hold();
  const task = await api.createTask(repository, ["Watched", "RUN: touch one", hold.line]);
  await page.goto(`${pathOf(task)}&diff=all`);
  await hold.reached();
  await expect(button(page, "Split")).toBeVisible();
  await hold.release();
  await expect(taskStatus(page)).toHaveText("Ready");
  const marks = async () => (await ok(api.http.GET("/v1/tasks/{task}/marks", { params: { path: { task: task.id } } }))).marks;
  await expect.poll(marks).toMatchObject([{ unread: false }]);
  await expect(sidebarTask(page, "Watched").getByRole("img", { name: "Unread" })).toBeHidden();
});

test("a change of line endings or of mode, and a symbolic link, are named", async ({ page, api, repository }) => {
  const task = await api.runTask(repository, "RUN: sed -i 's/$/\\r/' main.go; chmod +x old.sh; ln -s main.go link");
  await page.goto(`${pathOf(task)}&diff=all`);
  await expect(fileCard(page, "main.go")).toContainText("LF → CRLF");
  await expect(fileCard(page, "old.sh")).toContainText("100644 → 100755");
  await expect(fileCard(page, "link")).toContainText("symbolic link");
});

test("images show before and after, odd files open by their true names, and a file is reverted", async ({
  page,
  api,
  repository,
  guard,
}) => {
  guard.tolerateStatus(404);
  const names = ["-n", "123", "größe.txt", "文档/说明 1.md", "a&b=#c?.txt"];
  const task = await api.runTask(repository, [
    "Odd files",
    `RUN: echo ${pixels} | base64 -d > logo.png; mv old.sh new.sh; mkdir 文档; head -c 6000000 /dev/zero | tr '\\0' x > huge.txt`,
    `RUN: for name in ${names.map((name) => `'${name}'`).join(" ")}; do echo "inside $name" > "./$name"; done`,
  ]);
  await page.goto(pathOf(task));
  const open = (path: string) => region(page, "Changed files").getByTitle(path).click();
  for (const name of names) {
    await open(name);
    await expect(fileCard(page, name).getByText(`inside ${name}`)).toBeInViewport();
  }
  await open("huge.txt");
  await expect(fileCard(page, "huge.txt")).toContainText("over 4 MiB");
  await open("new.sh");
  await expect(fileCard(page, "new.sh")).toContainText("Renamed, with the same content.");
  await open("logo.png");
  await expect(fileCard(page, "logo.png").getByRole("figure")).toHaveText(["Before · 1 × 1", "After · 2 × 1"]);
  await expectAccessible(page);

  await choose(page, "Actions for logo.png", "Revert");
  await button(dialog(page), "Revert").click();
  await expect(page.getByText("The file is reverted.")).toBeVisible();
  await expect(fileCard(page, "logo.png")).toBeHidden();
});

test("all files are browsed, and a suspended sandbox wakes only when asked", async ({ page, api, repository }) => {
  await page.goto(pathOf(await api.runTask(repository, "SAY: Nothing to do.")));
  await choose(page, "Task actions", "Suspend");
  await expect(page.getByText("The sandbox is suspended")).toBeVisible();
  await expect(taskStatus(page)).toHaveText("Ready");
  await page.getByRole("tab", { name: "All files" }).click();
  await button(page, "Wake it").click();
  await button(region(page, "Files"), "docs").click();
  await button(region(page, "Files"), "long.txt").click();
  await expect(page.getByText("line 3 of 40")).toBeVisible();
  await expectAccessible(page);
  await field(page, "Find a file").fill("LOGO");
  await region(page, "Files").getByRole("button").click();
  await expect(page.getByRole("figure")).toHaveText("logo.png · 1 × 1");
});
