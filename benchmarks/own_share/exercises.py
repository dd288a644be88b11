"""Exercises of a first course in machine learning and numerical methods, written plainly."""

import math

import numpy as np


def gradient_descent(A: np.ndarray, b: np.ndarray, x: np.ndarray, lr: float, steps: int):
    for _ in range(steps):
        x = x - lr * (A @ x - b)
    return x


def momentum(A: np.ndarray, b: np.ndarray, x: np.ndarray, lr: float, beta: float, steps: int):
    velocity = np.zeros_like(x)
    for _ in range(steps):
        velocity = beta * velocity + (A @ x - b)
        x = x - lr * velocity
    return x


def rmsprop(A: np.ndarray, b: np.ndarray, x: np.ndarray, lr: float, steps: int):
    square = np.zeros_like(x)
    for _ in range(steps):
        gradient = A @ x - b
        square = 0.9 * square + 0.1 * gradient**2
        x = x - lr * gradient / (np.sqrt(square) + 1e-8)
    return x


def adam(A: np.ndarray, b: np.ndarray, x: np.ndarray, lr: float, steps: int):
    beta1, beta2 = 0.9, 0.999
    m, v = np.zeros_like(x), np.zeros_like(x)
    for t in range(1, steps + 1):
        g = A @ x - b
        m = beta1 * m + (1 - beta1) * g
        v = beta2 * v + (1 - beta2) * g * g
        x = x - lr * (m / (1 - beta1**t)) / (np.sqrt(v / (1 - beta2**t)) + 1e-8)
    return x


def linear_regression(X: np.ndarray, y: np.ndarray, lr: float, steps: int):
    theta = np.zeros(X.shape[1])
    for _ in range(steps):
        theta -= lr * X.T @ (X @ theta - y) / len(y)
    return np.round(theta, 4)


def logistic_regression(X: np.ndarray, y: np.ndarray, lr: float, steps: int):
    w, bias = np.zeros(X.shape[1]), 0.0
    for _ in range(steps):
        p = 1 / (1 + np.exp(-(X @ w + bias)))
        w -= lr * X.T @ (p - y) / len(y)
        bias -= lr * np.mean(p - y)
    return w, bias, -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))


def steps_to_converge(A: np.ndarray, b: np.ndarray, x: np.ndarray, lr: float, steps: int):
    for step in range(steps):
        gradient = A @ x - b
        if np.linalg.norm(gradient) < 1e-3:
            return step
        x = x - lr * gradient
    return None


def cross_entropy(logits: np.ndarray, labels: list[int]):
    shifted = np.exp(logits - logits.max(axis=1, keepdims=True))
    p = shifted / shifted.sum(axis=1, keepdims=True)
    return -np.mean(np.log(p[np.arange(len(labels)), labels]))


def batch_norm(X: np.ndarray):
    return (X - X.mean(axis=0)) / np.sqrt(X.var(axis=0) + 1e-5)


def attention(Q: np.ndarray, K: np.ndarray, V: np.ndarray):
    scores = Q @ K.T / math.sqrt(Q.shape[1])
    weights = np.exp(scores - scores.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True) @ V


def k_means(X: np.ndarray, k: int):
    centres = X[:k].copy()
    for _ in range(10):
        nearest = np.linalg.norm(X[:, None] - centres, axis=2).argmin(axis=1)
        for j in range(k):
            if np.any(nearest == j):
                centres[j] = X[nearest == j].mean(axis=0)
    return centres


def ridge(X: np.ndarray, y: np.ndarray, alpha: float):
    return np.linalg.solve(X.T @ X + alpha * np.eye(X.shape[1]), X.T @ y)


def correlation(xs: list[float], ys: list[float]):
    mx, my = sum(xs) / len(xs), sum(ys) / len(ys)
    covariance = sum((x - mx) * (y - my) for x, y in zip(xs, ys, strict=True))
    spread = sum((x - mx) ** 2 for x in xs) * sum((y - my) ** 2 for y in ys)
    return round(covariance / math.sqrt(spread), 4)


def power_iteration(A: np.ndarray, x: np.ndarray):
    for _ in range(100):
        x = A @ x
        x = x / np.linalg.norm(x)
    return x @ A @ x, x


def bisection(c: float):
    low, high = 0.0, 4.0
    while high - low > 1e-4:
        middle = (low + high) / 2
        low, high = (middle, high) if middle**3 + middle < c else (low, middle)
    return (low + high) / 2


def pendulum(angle: float, dt: float, steps: int):
    speed = 0.0
    for _ in range(steps):
        speed -= dt * 9.81 * math.sin(angle)
        angle += dt * speed
    return angle, speed
