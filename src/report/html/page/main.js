// @ts-check
// Starts the page, once the other scripts have declared their parts.

const data = readData();
const report = "changes" in data ? showDiff(data) : showProfile(data);
