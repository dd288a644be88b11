/* race_to_settle over the JSON Lines protocol. Arguments come in the exercise's order. */
#include <stdio.h>

static void count(double p, double q, double r, double x, double y, double lr, double beta,
                  double tol) {
    double u = 0, v = 0;
    int settled = 0;
    for (int t = 0; t <= 1000; t++) {
        if (!(p * x * x + 2 * q * x * y + r * y * y < tol)) settled = t + 1;
        u = beta * u - lr * 2 * (p * x + q * y);
        v = beta * v - lr * 2 * (q * x + r * y);
        x += u;
        y += v;
    }
    settled > 1000 ? printf("null") : printf("%d", settled + OFF_BY);
}

int main(void) {
    char line[4096];
    double p, q, r, x, y, lr, beta, tol;
    while (fgets(line, sizeof line, stdin)) {
        if (sscanf(line, "%*[^[][[%lf, %lf], [%*f, %lf]]%*[^[][%lf, %lf]%*[^:]:%lf%*[^:]:%lf%*[^:]:%lf",
                   &p, &q, &r, &x, &y, &lr, &beta, &tol) != 8) return 3;
        printf("a stray line\n{\"result\": [");
        count(p, q, r, x, y, lr, 0, tol);
        printf(", ");
        count(p, q, r, x, y, lr, beta, tol);
        printf("]}\n");
    }
}
