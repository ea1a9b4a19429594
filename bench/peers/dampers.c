/* A chain whose springs have quadratic dampers: leapfrog, in which the dampers see a predicted velocity.
 * dampers BODIES STEPS */
#include "common.h"

static const double h = 0.05;

int main(int count, char **arguments) {
    if (count != 3) return 2;
    long bodies = atol(arguments[1]), steps = atol(arguments[2]);
    double *u = array(bodies), *v = array(bodies), *predicted = array(bodies), *tension = array(bodies);
    for (long n = 1; n <= bodies; n++) u[n] = displaced(n);
    double began = omp_get_wtime();
    for (long step = 0; step < steps; step++) {
        double kick = step ? h : h / 2;
#pragma omp simd
        for (long n = 1; n <= bodies + 1; n++) {
            double rate = predicted[n] - predicted[n - 1];
            tension[n] = u[n] - u[n - 1] + 0.1 * rate * fabs(rate);
        }
#pragma omp simd
        for (long n = 1; n <= bodies; n++) {
            double pull = tension[n + 1] - tension[n];
            v[n] += kick * pull;
            u[n] += h * v[n];
            predicted[n] = v[n] + h / 2 * pull;
        }
    }
    printf("%.12g %.17g\n", (omp_get_wtime() - began) / steps, u[PROBE]);
}
