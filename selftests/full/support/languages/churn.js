// SPDX-License-Identifier: GPL-2.0
// churn.js MILLISECONDS: spins in churn(), which serve() calls.
function churn(sum) {
	for (let i = 0; i < 2000000; i++)
		sum = (sum * 31 + i) | 0;
	return sum;
}

function serve(end) {
	let sum = 0;

	while (Date.now() < end)
		sum = churn(sum);
}

serve(Date.now() + Number(process.argv[2]));
