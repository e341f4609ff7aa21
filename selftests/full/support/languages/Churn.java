// SPDX-License-Identifier: GPL-2.0
// Churn MILLISECONDS: spins in churn(), which serve() calls.
public class Churn {
	static long sum;

	static void churn() {
		for (int i = 0; i < 2000000; i++)
			sum = sum * 31 + i;
	}

	static void serve(long end) {
		while (System.currentTimeMillis() < end)
			churn();
	}

	public static void main(String[] args) {
		serve(System.currentTimeMillis() + Long.parseLong(args[0]));
	}
}
