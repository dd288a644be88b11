def of_magnitude(function):
    return lambda x: function(abs(x))
