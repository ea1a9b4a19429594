/* A chain with a cubic spring on each site, by the classical Runge-Kutta method: one vector loop a stage.
 * rk4 BODIES STEPS */
#include "common.h"

static const double h = 0.05;

typedef struct {
    double *u, *v;
} State;

/* Adds `weight` times the slope at `at` to `sum`, and puts the next stage's state in `next`. */
static inline void stage(long bodies, int number, State now, State at, State sum, State next) {
    double weight = number == 1 || number == 4 ? h / 6 : h / 3, reach = number == 3 ? h : h / 2;
#pragma omp simd
    for (long n = 1; n <= bodies; n++) {
        double u = at.u[n], v = at.v[n], a = at.u[n + 1] + at.u[n - 1] - u * (2 + u * u);
        sum.u[n] = (number == 1 ? u : sum.u[n]) + weight * v;
        sum.v[n] = (number == 1 ? v : sum.v[n]) + weight * a;
        if (number == 4) continue;
        next.u[n] = now.u[n] + reach * v;
        next.v[n] = now.v[n] + reach * a;
    }
}

static State zeros(long bodies) { return (State){array(bodies), array(bodies)}; }

int main(int count, char **arguments) {
    if (count != 3) return 2;
    long bodies = atol(arguments[1]), steps = atol(arguments[2]);
    State now = zeros(bodies), sum = zeros(bodies), odd = zeros(bodies), even = zeros(bodies);
    for (long n = 1; n <= bodies; n++) now.u[n] = displaced(n);
    double began = omp_get_wtime();
    for (long step = 0; step < steps; step++) {
        stage(bodies, 1, now, now, sum, even);
        stage(bodies, 2, now, even, sum, odd);
        stage(bodies, 3, now, odd, sum, even);
        stage(bodies, 4, now, even, sum, odd);
        swap(&now.u, &sum.u);
        swap(&now.v, &sum.v);
    }
    printf("%.12g %.17g\n", (omp_get_wtime() - began) / steps, now.u[PROBE]);
}
